"""A whole simulated microscope: one plate, with a camera above and a stage below."""

from drivers.cameras.settings import CameraSettings
from drivers.clock import Clock
from drivers.stages.settings import StageSettings
from hardware_sim.camera.camera import SimulatedCamera
from hardware_sim.controller.makes import homed
from hardware_sim.faults import Faults
from hardware_sim.settings import SimSettings


class SimulatedMicroscope:
    """`stage` is the real driver, wired to the simulated `controller` and already homed.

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
        self.controller, self.stage = homed(stage, settings, self.faults, clock)
        self.camera = SimulatedCamera(camera, settings, clock, self.faults, self.controller.table_um_at)
