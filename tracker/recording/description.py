"""What `record` and `info` say about a recording."""

import dataclasses
import json
from typing import Any

from tracker.recording.notes import corrections_of
from tracker.recording.reader import Summary
from tracker.recording.rejection import rejection_of
from tracker.recording.schema import Ending, Event

SHOWN_FAULTS = 8
ENDINGS = {
    Ending.FINISHED: "finished",
    Ending.STOPPED: "stopped early",
    Ending.DISK_FULL: "cut short by a full disk",
    Ending.ERROR: "cut short by an error",
    Ending.INTERRUPTED: "interrupted, or still being recorded",
}


def has_trouble(summary: Summary) -> bool:
    return bool(summary.dropped or summary.camera_frames_lost or summary.faults or not summary.complete)


def describe(summary: Summary, metadata: dict[str, Any] | None = None) -> str:
    counts = {
        "No worm": summary.frames - summary.found,
        "Camera frames lost": summary.camera_frames_lost,
        "At the frame's edge": summary.touching_edge,
        "Touching another": summary.touching_other,
        "Blurred by a move": summary.blurred,
        "Maybe another animal": summary.maybe_other_animal,
        "No position in µm": summary.unknown_position,
    }
    rows: dict[str, object] = {
        "Frames": f"{summary.frames} over {summary.duration_s:.1f} s",
        "Worm found": f"{summary.found} ({summary.found / max(summary.frames, 1):.1%})",
        "Dropped": summary.dropped,
        **{name: count for name, count in counts.items() if count},
        **(_details(metadata) if metadata else {}),
    }
    if metadata and (corrected := corrections_of(summary.path)):
        rows["Corrected"] = ", ".join(corrected).replace("_", " ")
    if reason := rejection_of(summary.path):
        rows["Rejected"] = reason
    lines = [f"{summary.path}: {ENDINGS[summary.ending]}"]
    lines += [f"  {name:<21}{value}" for name, value in rows.items()]
    if summary.faults:
        lines += ["Faults:", *map(describe_event, summary.faults[:SHOWN_FAULTS])]
    if len(summary.faults) > SHOWN_FAULTS:
        lines.append(f"  and {len(summary.faults) - SHOWN_FAULTS} more, which `wormtrack info --json` lists.")
    return "\n".join(map(_printable, lines))


def describe_event(event: Event) -> str:
    return f"{event.time_s:8.1f} s  {event.kind}: {event.message}"


def to_json(summary: Summary, metadata: dict[str, Any]) -> str:
    faults = [event._asdict() for event in summary.faults]
    return json.dumps(
        dataclasses.asdict(summary)
        | {"faults": faults, "rejected": rejection_of(summary.path), "metadata": metadata},
        default=str,
        indent=2,
    )


def _details(metadata: dict[str, Any]) -> dict[str, object]:
    camera, calibration = metadata["camera"], metadata["calibration"]
    return {
        "Started": metadata["start_time"],
        **{key.replace("_", " ").capitalize(): text for key, text in metadata["experiment"].items() if text},
        "Rate": f"{metadata['rate_hz']:g} Hz",
        "Method": metadata["method"],
        "Camera": f"{camera['name']}, {camera['width_px']}×{camera['height_px']}, {camera['bit_depth']} bits",
        "Scale": f"{calibration['um_per_px']:.5g} µm/px" if calibration else "unknown",
    }


def _printable(line: str) -> str:
    """Users' text must not steer the terminal."""
    return "".join(character if character.isprintable() else " " for character in line)
