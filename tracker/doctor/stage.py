"""Opens a rig's stage and times its replies. Sends nothing that moves it."""

import statistics
from collections.abc import Iterator
from contextlib import closing
from typing import Any

from drivers.clock import Clock
from drivers.stage import Stage
from drivers.stages.common.port import Port
from drivers.stages.grbl.link import STATUS_GAP_S
from drivers.stages.settings import StageSettings
from drivers.stages.smc1n import protocol as x
from drivers.stages.smc1n.link import NoReplyError, XLink
from tracker.doctor.advice import UNTRIED_SMC1N
from tracker.doctor.result import Outcome, Result

TIMED_REPLIES = 5
SLOWEST_REPLY_S = 0.1
MOVE_QUERIES: tuple[x.Query[Any], ...] = (x.STEPS_INTO_MOVE, x.LIMITS, x.TROUBLE)
SLOW_LINE = "Raise the baud rate or, on an FTDI adapter, set its latency timer to 1 ms."


def examine_stage(stage: Stage, settings: StageSettings, clock: Clock) -> Iterator[Result]:
    replies_s = []
    with stage:
        for _ in range(TIMED_REPLIES):
            clock.sleep(STATUS_GAP_S)
            asked_s = clock.now()
            position_um = stage.read_position_um()
            replies_s.append(clock.now() - asked_s)
    steering = "smoothly" if stage.can_glide else "from rest to rest"
    yield Result(
        "Rig stage", f"{settings.driver} at {position_um.x:g}, {position_um.y:g} µm; steers {steering}"
    )
    usual_s = statistics.median(replies_s)
    text = f"{1000 * usual_s:.1f} ms for a position, at worst {1000 * max(replies_s):.1f} ms"
    yield Result("Reply time", text, *((Outcome.NOTE, (SLOW_LINE,)) if usual_s > SLOWEST_REPLY_S else ()))
    if stage.why_unfit:
        yield Result("Controller", stage.why_unfit, Outcome.NOTE)
    if not stage.has_origin:
        yield Result("Origin", stage.why_no_origin, Outcome.NOTE)
    elif position_um not in stage.range_um:
        yield Result("Origin", "The stage is outside the rig's range. Use `wormtrack move`.", Outcome.NOTE)
    else:
        yield Result("Origin", "It is set, and the stage is within the rig's range.")


def examine_x_reports(port: Port, settings: StageSettings, clock: Clock) -> Result:
    """The reports that an smc1n stage is asked for only during and after moves."""
    unread = []
    with closing(XLink(port, settings, clock)) as link:
        link.open()
        for unit in settings.addresses:
            link.send(unit, "RV")  # the firmware's name, for a saved exchange
            for query in MOVE_QUERIES:
                try:
                    link.ask(unit, query)
                except NoReplyError:
                    unread.append(f"{unit}{query.text}")
    if not unread:
        return Result("Reports", "Move, limit and stall reports are understood.")
    text = f"The stage gave no readable answer to {', '.join(unread)}."
    return Result("Reports", text, Outcome.FAILED, (UNTRIED_SMC1N,))
