"""What a recording says about how it was made."""

import dataclasses
from datetime import datetime
from importlib.metadata import version
from typing import Any

from tracker.devices import Devices
from tracker.settings.plan import Plan


def describe(devices: Devices, plan: Plan, rate_hz: float, method: str) -> dict[str, Any]:
    rig = devices.rig.model_dump(mode="json")
    calibration, simulator = rig.pop("calibration"), rig.pop("simulator")
    return {
        "software_version": version("wormtrack"),
        "start_time": datetime.now().astimezone().isoformat(timespec="milliseconds"),
        "method": method,
        "rate_hz": rate_hz,
        "duration_s": plan.duration_s,
        "camera": dataclasses.asdict(devices.camera.info),
        "calibration": calibration,
        "experiment": plan.experiment.model_dump(),
        "rig": rig,
        "simulator": simulator if devices.true_centroid_um else None,
    }
