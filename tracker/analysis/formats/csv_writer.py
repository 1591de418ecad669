"""Exports the table of frames."""

from tracker.analysis.formats.request import Exported, Request
from tracker.recording.csv_export import export_csv


def write(request: Request) -> Exported:
    export_csv(request.recording, request.out, request.on_progress)
    is_unscaled = request.um_per_px and not request.recording.metadata["calibration"]
    notes = ("The table holds what was recorded, so --um-per-px was not used.",) if is_unscaled else ()
    return Exported((request.out,), f"{len(request.recording)} rows", notes)
