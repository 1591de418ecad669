"""A whole simulated microscope: one plate, with a camera above and a stage below."""

from drivers.cameras.settings import CameraSettings
from drivers.clock import Clock
from drivers.stages.settings import StageSettings
from drivers.stages.smc1n import Smc1nStage
from drivers.stages.x_setup import origin_mark
from hardware_sim.camera import SimulatedCamera
from hardware_sim.faults import Faults
from hardware_sim.port import SimulatedPort
from hardware_sim.settings import SimSettings
from hardware_sim.x_controller import XController


class SimulatedMicroscope:
    """`stage` is the real smc1n driver, wired to `controller` and already homed.

    microscope = SimulatedMicroscope(VirtualClock(), SimSettings(seed=1))
    with microscope.camera as camera, microscope.stage as stage:
        frame = camera.grab(timeout_s=1)
        stage.move_to(camera.truth.centroid_um)
    """

    def __init__(
        self,
        clock: Clock,
        settings: SimSettings,
        camera: CameraSettings | None = None,
        stage: StageSettings | None = None,
    ) -> None:
        camera = camera or CameraSettings(driver="sim")
        stage = stage or StageSettings(driver="sim")
        self.faults = Faults(clock, settings.faults)
        self.controller = XController(stage, settings, self.faults)
        # As an earlier `wormtrack home` would have left it.
        for indexer in self.controller.indexers.values():
            indexer.settings["A"] = float(origin_mark(stage))
        self.camera = SimulatedCamera(camera, settings, clock, self.faults, self.controller.table_um_at)
        self.stage = Smc1nStage(stage, clock, SimulatedPort(self.controller, clock))
