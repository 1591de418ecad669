"""The XY stage of a Micro-Manager configuration.

Micro-Manager cannot tell whether a controller has been off. So the origin holds only if the stage is found
where it was left, unless the rig says that the controller keeps its position.
"""

import math
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from drivers.clock import Clock
from drivers.errors import InputError, StageBlockedError, StageError
from drivers.geometry import Vector
from drivers.micromanager import CMMCorePlus, Configuration, explained
from drivers.stages.common.origin_note import Origin, OriginNote
from drivers.stages.common.polled import PolledStage, Report
from drivers.stages.settings import StageSettings

SLOW_START_S = 0.3  # some controllers are not yet busy when first asked


class MicroManagerStage(PolledStage):
    poll_s = 0.01
    tolerance_um = 5
    jitter_um = 0.3
    why_no_origin = (
        "The stage has no origin: it was never set, or the stage is not where wormtrack left it. Set it with "
        "`wormtrack home`. If the controller keeps its position when off, set keeps_position = true."
    )

    def __init__(
        self, settings: StageSettings, clock: Clock, configuration: Configuration, note: OriginNote
    ) -> None:
        super().__init__(settings, clock)
        self._configuration = configuration
        self._note = note
        self._opened = ExitStack()
        self._core: CMMCorePlus | None = None
        self._reply_s = 0.0
        self._sent_s = -math.inf
        self._is_noted_at_rest = True
        self._reports_midway = False

    def forget_origin(self) -> None:
        self.has_origin = False
        self._note.write(None)

    def move_timing_s(self, distance_um: float) -> tuple[float, float]:
        return 0, self._reply_s + self._duration_s(distance_um)

    def _connect(self) -> None:
        self._opened.close()
        self._core = self._opened.enter_context(self._configuration.loaded(StageError))
        self._is_noted_at_rest = True
        if not self._core.getXYStageDevice():
            raise InputError(
                f"{self._configuration.path} has no XY stage. Add one in Micro-Manager's wizard."
            )

    def _disconnect(self) -> None:
        with self._opened:
            if self._core and self.has_origin and self._last:
                self._note.write(Origin(place_um=self._origin_um, left_at_um=self._last.position_um))
        self._core = None

    def _find_origin(self, position_um: Vector) -> Vector | None:
        if (origin := self._note.read()) is None:
            return None
        if origin.was_left_at(position_um, self.tolerance_um):
            return origin.place_um
        # Or a later restart would seem to bring it back, if it was left at zero.
        self._note.write(Origin(place_um=origin.place_um))
        return origin.place_um if self._settings.keeps_position else None

    def _check_for_restart(self, position_um: Vector) -> None:
        """A joystick may have moved it, but hardly to exactly zero."""
        has_jumped = self._last and abs(self._last.position_um) > self.tolerance_um
        if has_jumped and not abs(position_um) and not self._settings.keeps_position:
            self.forget_origin()
            raise self._restarted()

    def _set_origin(self, here: bool, cancel: threading.Event) -> Vector:
        if not here:
            self._seek_switches(self._home, cancel)
        origin_um = self._await_rest(self._report, 0).position_um
        self._note.write(Origin(place_um=origin_um, left_at_um=origin_um))
        self._is_noted_at_rest = True
        return origin_um

    def _home(self) -> None:
        with self._using(
            "home", "If it has no switches, jog to a mark and run `wormtrack home --here`."
        ) as core:
            core.home(core.getXYStageDevice())
        self._clock.sleep(SLOW_START_S)

    def _report(self) -> Report:
        with self._using("report its position") as core:
            is_busy = core.deviceBusy(core.getXYStageDevice())
            asked_s = self._clock.now()
            position_um = Vector() + Vector(*core.getXYPosition())  # the sum turns -0 into 0
        self._reply_s = self._clock.now() - asked_s
        if self._goal_um and abs(self._goal_um - position_um) > self.tolerance_um:
            is_busy |= asked_s < self._sent_s + SLOW_START_S
        return Report(asked_s + self._reply_s / 2, position_um, is_busy)

    def _is_on_course(self, report: Report) -> bool:
        """While busy, some adapters give the target or the last place. Trust one that has given another."""
        if not super()._is_on_course(report):
            return False
        assert self._last
        assert self._goal_um
        gaps_um = [abs(report.position_um - end_um) for end_um in (self._last.position_um, self._goal_um)]
        self._reports_midway |= report.is_moving and min(gaps_um) > self.tolerance_um
        return self._reports_midway

    def _start_move(self, start_um: Vector, goal_um: Vector) -> None:
        if self._is_noted_at_rest and (origin := self._note.read()):
            # If this process is killed, nobody knows where the stage was left.
            self._note.write(Origin(place_um=origin.place_um))
        self._is_noted_at_rest = False
        with self._using("move") as core:
            core.setXYPosition(goal_um.x, goal_um.y)
        self._sent_s = self._clock.now()

    def _halt(self) -> None:
        self._sent_s = -math.inf
        with self._using("stop") as core:
            core.stop(core.getXYStageDevice())

    def _explain_shortfall(self, position_um: Vector, goal_um: Vector) -> StageError:
        return StageBlockedError(
            f"The stage ended at {self._shown(position_um)}, not at {self._shown(goal_um)}. "
            "It may have hit a limit switch: narrow the range in the rig file.",
            self._directions(goal_um - position_um),
        )

    @contextmanager
    def _using(self, action: str, advice: str = "Check its power and cable.") -> Iterator[CMMCorePlus]:
        if self._core is None:
            raise StageError("The stage is not open. Call open() first.")
        with explained(StageError, f"Micro-Manager's stage cannot {action}", advice):
            yield self._core
