"""One microscope, as a rig file describes it."""

from pydantic import Field

from drivers.cameras.settings import CameraSettings
from drivers.settings import Settings
from drivers.stages.settings import StageSettings
from hardware_sim.settings import SimSettings
from tracker.settings.calibration import Calibration


class SearchSettings(Settings):
    wait_s: float = Field(default=1, ge=0.1, le=3600)  # unseen for this long, a worm counts as lost
    radius_um: float = Field(default=20_000, ge=0, le=1e6)
    time_limit_s: float = Field(default=300, ge=0, le=86_400)


class Rig(Settings):
    camera: CameraSettings | None = None
    stage: StageSettings | None = None
    calibration: Calibration | None = None
    search: SearchSettings = SearchSettings()
    simulator: SimSettings = SimSettings()

    @property
    def uses_simulator(self) -> bool:
        return any(device and device.driver == "sim" for device in (self.camera, self.stage))

    @property
    def has_hardware(self) -> bool:
        return any(device and device.driver not in ("sim", "none") for device in (self.camera, self.stage))


SIMULATED_RIG = Rig(camera=CameraSettings(driver="sim"), stage=StageSettings(driver="sim"))
