"""Find, steer and record one worm.

Names load when first used, so that reading a recording does not wait for OpenCV or the drivers.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from drivers.errors import CameraError, DiskError, InputError, StageError, WormtrackError
    from tracker.analysis.formats.exporting import export
    from tracker.api import calibrate, home, move, record
    from tracker.capture.recorder import RecordingInterrupted
    from tracker.capture.shot import Snapshot
    from tracker.finding.finder import WormFinder
    from tracker.recording.correction import correct
    from tracker.recording.csv_export import export_csv
    from tracker.recording.reader import Recording, Summary, open_recording
    from tracker.recording.repair import repair
    from tracker.settings.rig import Rig
    from tracker.settings.rig_file import load_rig

_NAMES = {
    "drivers.errors": ("CameraError", "DiskError", "InputError", "StageError", "WormtrackError"),
    "tracker.analysis.formats.exporting": ("export",),
    "tracker.api": ("calibrate", "home", "move", "record"),
    "tracker.capture.recorder": ("RecordingInterrupted",),
    "tracker.capture.shot": ("Snapshot",),
    "tracker.finding.finder": ("WormFinder",),
    "tracker.recording.correction": ("correct",),
    "tracker.recording.csv_export": ("export_csv",),
    "tracker.recording.reader": ("Recording", "Summary", "open_recording"),
    "tracker.recording.repair": ("repair",),
    "tracker.settings.rig": ("Rig",),
    "tracker.settings.rig_file": ("load_rig",),
}

__all__ = [
    "CameraError", "DiskError", "InputError", "Recording", "RecordingInterrupted", "Rig", "Snapshot",
    "StageError", "Summary", "WormFinder", "WormtrackError", "calibrate", "correct", "export", "export_csv",
    "home", "load_rig", "move", "open_recording", "record", "repair",
]  # fmt: skip


def __getattr__(name: str) -> Any:
    for module, names in _NAMES.items():
        if name in names:
            return getattr(import_module(module), name)
    raise AttributeError(f"module 'tracker' has no attribute {name!r}")
