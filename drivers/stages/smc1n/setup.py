"""The settings that an X-language indexer forgets at power-off, and what they tell about its origin.

An indexer zeroes wherever it stands at power-up and has no "homed" flag. So homing leaves a mark that
the same power-off would wipe: an acceleration just under the rig's, such as 9.9 rev/s² for 10.
"""

from contextlib import suppress
from decimal import ROUND_FLOOR, Decimal

from drivers.errors import InputError
from drivers.stages.settings import StageSettings
from drivers.stages.smc1n import protocol as x
from drivers.stages.smc1n.link import NoReplyError, XLink

SPEEDS = Decimal("0.01"), Decimal(50)  # rev/s
ACCELERATIONS = Decimal("0.04"), Decimal(999)  # rev/s²; the lowest leaves room for a mark
POWER_UP_ACCELERATION = 100


class XSetup:
    def __init__(self, link: XLink, settings: StageSettings) -> None:
        self._link = link
        self._settings = settings
        self._um_per_rev = settings.um_per_step * settings.steps_per_rev
        self.speed_rev_per_s = _in_revs(settings, "speed_um_per_s", SPEEDS)
        self._plain = self._acceleration = _in_revs(settings, "acceleration_um_per_s2", ACCELERATIONS)
        self._marks = origin_marks(settings)

    @property
    def is_marked(self) -> bool:
        return self._acceleration != self._plain

    @property
    def speed_um_per_s(self) -> float:
        return float(self.speed_rev_per_s) * self._um_per_rev

    @property
    def acceleration_um_per_s2(self) -> float:
        return float(self._acceleration) * self._um_per_rev

    def apply(self) -> None:
        """Look for the mark, then send the settings. None of them is stored permanently."""
        self._acceleration = self._read_mark() or self._plain
        for unit in self._settings.addresses:
            # Distances, not targets: that is also the power-up mode, so a restart cannot lengthen a move.
            self._link.send_checked([(unit, "MN"), (unit, "MPI")])
            self._set_steps_per_rev(unit)
            self._set(unit, x.SPEED, self.speed_rev_per_s, "speed_um_per_s")
        self.clear_distances()
        if not self.is_marked:
            self.clear_mark()
        self._link.longest_silence_s = 0

    def clear_distances(self) -> None:
        """Without echo, a lost distance goes unseen and the one before is run. It must not be a long one."""
        self._link.send_checked([(unit, "D0") for unit in self._settings.addresses])

    def clear_mark(self) -> None:
        self._set_acceleration(self._plain)

    def set_mark(self) -> None:
        for mark in self._marks:
            self._set_acceleration(mark)
            if self._read_mark() == mark:
                return
        self.clear_mark()
        raise InputError(
            f"{self._link.name} reports its acceleration too coarsely to note an origin in it. "
            "Raise acceleration_um_per_s2 in the rig file."
        )

    def _read_mark(self) -> Decimal | None:
        reports = [self._link.ask_twice(unit, x.ACCELERATION) for unit in self._settings.addresses]
        return next(
            (mark for mark in self._marks if all(x.is_exactly(report, mark) for report in reports)), None
        )

    def _set_acceleration(self, acceleration: Decimal) -> None:
        self._acceleration = self._plain
        for unit in self._settings.addresses:
            self._set(unit, x.ACCELERATION, acceleration, "acceleration_um_per_s2")
        self._acceleration = acceleration

    def _set_steps_per_rev(self, unit: int) -> None:
        wanted = Decimal(self._settings.steps_per_rev)
        try:
            is_right = self._link.ask(unit, x.STEPS_PER_REV) == wanted
        except NoReplyError:  # some units are known not to report this one
            is_right = False
        if not is_right:
            with suppress(NoReplyError):
                self._set(unit, x.STEPS_PER_REV, wanted, "steps_per_rev")

    def _set(self, unit: int, query: x.Query[Decimal], value: Decimal, rig_key: str) -> None:
        """An indexer drops a value it does not like without a word, so read it back."""
        self._link.send(unit, f"{query.text}{value}")
        if not x.shows(self._link.ask(unit, query), value):
            kept = self._link.ask_twice(unit, query)
            if not x.shows(kept, value):
                raise InputError(
                    f"{self._link.name} refused {unit}{query.text}{value} and kept {kept}. "
                    f"Check {rig_key} and um_per_step in the rig file."
                )


def _in_revs(settings: StageSettings, key: str, limits: tuple[Decimal, Decimal]) -> Decimal:
    um_per_rev = settings.um_per_step * settings.steps_per_rev
    revs = Decimal(f"{getattr(settings, key) / um_per_rev:.2f}")
    if not limits[0] <= revs <= limits[1]:
        lowest, highest = (float(limit) * um_per_rev for limit in limits)
        raise InputError(
            f"With this um_per_step and steps_per_rev, {key} must be from {lowest:g} to {highest:g}. "
            "Correct the rig file."
        )
    return revs


def origin_marks(settings: StageSettings) -> list[Decimal]:
    """Just under the rig's acceleration. The later ones are for units that report fewer digits."""
    acceleration = _in_revs(settings, "acceleration_um_per_s2", ACCELERATIONS)
    marks = []
    for step in map(Decimal, ("0.01", "0.1", "1") if acceleration < 2 else ("0.1", "1")):
        mark = acceleration.quantize(step, ROUND_FLOOR) - step
        # Neither the power-up value nor, where there is a choice, a person's round number.
        if mark == POWER_UP_ACCELERATION or (step < 1 and mark == mark.to_integral_value()):
            mark -= step
        if mark > 0:
            marks.append(mark)
    return marks
