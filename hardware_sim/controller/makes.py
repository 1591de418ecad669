"""Each simulated controller, and the real driver wired to it."""

from drivers.clock import Clock
from drivers.geometry import Vector
from drivers.stage import Stage
from drivers.stages.common.origin_note import Origin, OriginNote
from drivers.stages.grbl.stage import ORIGIN_MARK, GrblStage
from drivers.stages.settings import USUAL_BAUD, StageSettings
from drivers.stages.smc1n.setup import origin_marks
from drivers.stages.smc1n.stage import Smc1nStage
from drivers.stages.zaber.stage import ZaberStage, describe_devices
from hardware_sim.controller.base import Controller
from hardware_sim.controller.grbl import GrblController
from hardware_sim.controller.port import SimulatedPort
from hardware_sim.controller.smc1n import XController
from hardware_sim.controller.zaber import ZaberController
from hardware_sim.controller.zaber_line import SimulatedZaberLine
from hardware_sim.faults import Faults
from hardware_sim.settings import SimSettings

CONTROLLERS: dict[str, type[XController | ZaberController | GrblController]] = {
    "smc1n": XController,
    "zaber": ZaberController,
    "grbl": GrblController,
}


def switched_on(stage: StageSettings, world: SimSettings, faults: Faults) -> Controller:
    """The controller that `world` names, with no origin."""
    return CONTROLLERS[world.controller](_at_usual_baud(stage, world), world, faults)


def homed(stage: StageSettings, world: SimSettings, faults: Faults, clock: Clock) -> tuple[Controller, Stage]:
    """As an earlier `wormtrack home --here` would have left them."""
    controller = switched_on(stage, world, faults)
    stage, port = _at_usual_baud(stage, world), SimulatedPort(controller, clock)
    match controller:
        case ZaberController():
            middle = controller.units[stage.addresses[0], stage.axes[0]].settings["limit.max"] // 2
            for unit in controller.units.values():
                unit.take_as_homed(middle)
            description = describe_devices([controller.device_id] * 2, ["1", "1"], stage.um_per_step)
            note = OriginNote()
            note.write(Origin(place_um=Vector(middle, middle) * stage.um_per_step, controller=description))
            return controller, ZaberStage(stage, clock, SimulatedZaberLine(port, stage, clock), note)
        case GrblController():
            controller.state, controller.tool = "Idle", ORIGIN_MARK
            return controller, GrblStage(stage, clock, port)
        case _:
            assert isinstance(controller, XController)
            for indexer in controller.indexers.values():
                indexer.settings["A"] = float(origin_marks(stage)[0])
            return controller, Smc1nStage(stage, clock, port)


def _at_usual_baud(stage: StageSettings, world: SimSettings) -> StageSettings:
    if "baud" in stage.model_fields_set:
        return stage
    return stage.model_copy(update={"baud": USUAL_BAUD.get(world.controller, stage.baud)})
