"""The settings that an X-language indexer forgets at power-off, and what they tell about its origin.

An indexer zeroes wherever it stands at power-up and has no "homed" flag. So homing leaves a mark that
the same power-off would wipe: an acceleration just under the rig's, such as 9.9 rev/s² for 10.
"""

from contextlib import suppress
from decimal import Decimal

from drivers.errors import InputError
from drivers.stages import x_language as x
from drivers.stages.settings import StageSettings
from drivers.stages.x_link import NoReplyError, XLink


class XSetup:
    def __init__(self, link: XLink, settings: StageSettings) -> None:
        self._link = link
        self._settings = settings
        self._um_per_rev = settings.um_per_step * settings.steps_per_rev
        self.speed_rev_per_s = _in_revs(settings.speed_um_per_s, settings)
        self._plain = _in_revs(settings.acceleration_um_per_s2, settings)
        self._marked = origin_mark(settings)
        self.is_marked = False

    @property
    def speed_um_per_s(self) -> float:
        return float(self.speed_rev_per_s) * self._um_per_rev

    @property
    def acceleration_um_per_s2(self) -> float:
        return float(self._marked if self.is_marked else self._plain) * self._um_per_rev

    def apply(self) -> None:
        """Look for the mark, then send the settings. None of them is stored permanently."""
        addresses = self._settings.addresses
        self.is_marked = all(self._link.ask_twice(unit, x.ACCELERATION) == self._marked for unit in addresses)
        for unit in addresses:
            # Distances, not targets: that is also the power-up mode, so a restart cannot lengthen a move.
            self._link.send_checked([(unit, "MN"), (unit, "MPI")])
            self._set_steps_per_rev(unit)
            self._set(unit, x.SPEED, self.speed_rev_per_s, "speed_um_per_s")
        if not self.is_marked:
            self.set_mark(marked=False)
        self._link.longest_silence_s = 0

    def set_mark(self, *, marked: bool) -> None:
        self.is_marked = False
        for unit in self._settings.addresses:
            self._set(unit, x.ACCELERATION, self._marked if marked else self._plain, "acceleration_um_per_s2")
        self.is_marked = marked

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


def _in_revs(length_um: float, settings: StageSettings) -> Decimal:
    return Decimal(f"{length_um / settings.um_per_step / settings.steps_per_rev:.2f}")


def origin_mark(settings: StageSettings) -> Decimal:
    """Just under the rig's acceleration, and neither the power-up value nor a person's round number."""
    acceleration = _in_revs(settings.acceleration_um_per_s2, settings)
    step = Decimal("0.1" if acceleration >= 2 else "0.01")
    mark = acceleration.quantize(step) - step
    return mark - step if mark == mark.to_integral_value() else mark
