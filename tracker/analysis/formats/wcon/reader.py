"""Reads WCON, the common format of worm trackers."""

from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from drivers.errors import InputError
from tracker.analysis.formats.wcon.numbers import Arrays, Scales, arrays_of
from tracker.analysis.formats.wcon.parts import DefectError, Part, is_zip, listed, parts_of
from tracker.analysis.formats.wcon.records import OWN_BLOCK, OWN_VERSION, columns_by_worm
from tracker.analysis.sources import stem_of
from tracker.analysis.track import Track, check_scale

MAX_TIMES = 5_000_000  # of all worms together
MAX_WORMS = 100_000
_DETAILS = ("strain", "worm_id", "age", "food", "ventral_side", "operator", "notes", "start_time")


def read_wcon(path: str | Path, um_per_px: float | None = None) -> list[Track]:
    """One track for each id. The scale is used only where the file gives positions in pixels."""
    check_scale(um_per_px)
    try:
        return _tracks(Path(path), um_per_px)
    except DefectError as defect:
        raise InputError(f"Cannot read {path} as WCON: {defect}.") from defect


def _tracks(path: Path, um_per_px: float | None) -> list[Track]:
    pieces: dict[str, list[Arrays]] = defaultdict(list)
    details: dict[str, dict[str, str]] = {}
    times = 0
    for name, part in parts_of(path):
        details[name] = _details(part)
        # Our own files keep apart the times at which the worm had no known place.
        worms = columns_by_worm(listed(part["data"]) + listed(_object(part, OWN_BLOCK).get("data")))
        if len(pieces.keys() | worms) > MAX_WORMS:
            raise DefectError(f"it has more than {MAX_WORMS:,} worms, which is the limit")
        for worm, columns in worms.items():
            times += len(columns["t"])
            if times > MAX_TIMES:
                raise DefectError(f"it has more than {MAX_TIMES:,} times in all, which is the limit")
            try:
                pieces[worm].append(arrays_of(columns, Scales(part["units"], um_per_px)))
            except DefectError as defect:
                raise DefectError(f"for worm {worm!r}, {defect}") from None
    # Whichever part was named, the result is the same.
    shared = {
        key: text for name in sorted(details, reverse=True) for key, text in details[name].items() if text
    }
    experiment = stem_of(path.name if is_zip(path) else min(details))
    tracks = []
    for worm in list(pieces):
        arrays = _in_order(_concatenated(pieces.pop(worm)), worm)
        sides = tuple(set(arrays.pop("ventral").tolist()) - {0})
        its_own = {
            # Other trackers number their worms from 1 in every file, and those are different animals.
            "worm_id": f"{experiment}:{worm}",
            "ventral_side": {(1,): "clockwise", (-1,): "anticlockwise"}.get(sides, "unknown"),
        }
        known = {name: values for name, values in arrays.items() if not _is_empty_extra(name, values)}
        tracks.append(Track(**known, details=dict.fromkeys(_DETAILS, "") | its_own | shared))
    return tracks


def _is_empty_extra(name: str, values: NDArray[Any]) -> bool:
    return name in ("width_um", "area_um2") and bool(np.isnan(values).all())


def _details(part: Part) -> dict[str, str]:
    metadata, own = _object(part, "metadata"), _object(part, OWN_BLOCK)
    if own:
        if own.get("version") != OWN_VERSION:
            raise DefectError("it was written by a newer wormtrack. Update wormtrack")
        return {key: _text(value) for key, value in _object(own, "details").items() if key in _DETAILS}
    age = _text(metadata.get("age")).removesuffix(".0")
    return {
        "strain": _text(metadata.get("strain")).strip(),
        "age": f"{age} {_text(part['units'].get('age'))}".strip() if age else _text(metadata.get("stage")),
        "food": "none" if metadata.get("food") == "" else _text(metadata.get("food")),
        "operator": _text(metadata.get("who")),
        "notes": _text(metadata.get("protocol")),
        "start_time": _text(metadata.get("timestamp")),
    }


def _object(parent: dict[str, Any], key: str) -> dict[str, Any]:
    return value if isinstance(value := parent.get(key), dict) else {}


def _text(value: Any) -> str:
    """JSON can hold half a character, which no file can be written with."""
    text = "; ".join(str(item) for item in listed(value) if isinstance(item, str | int | float))
    return text.encode(errors="replace").decode()


def _concatenated(pieces: list[Arrays]) -> Arrays:
    if len(pieces) == 1:
        return pieces[0]
    examples = {name: values for piece in pieces for name, values in piece.items()}
    return {
        name: np.concatenate([piece.get(name, _blank(example, len(piece["time_s"]))) for piece in pieces])
        for name, example in examples.items()
    }


def _blank(example: NDArray[Any], rows: int) -> NDArray[Any]:
    return np.broadcast_to(False if example.dtype == bool else np.nan, (rows, *example.shape[1:]))


def _in_order(arrays: Arrays, worm: str) -> Arrays:
    """Parts may overlap, so a time may come twice. The fuller entry is kept, if the two agree."""
    time_s, centroid_um, midline_um = arrays["time_s"], arrays["centroid_um"], arrays["midline_um"]
    if (np.diff(time_s) > 0).all():
        return arrays
    order = np.lexsort((~arrays["head_is_known"], np.isnan(centroid_um), np.isnan(midline_um[:, 0]), time_s))
    repeats = np.flatnonzero(np.diff(time_s[order]) == 0)
    first, second = order[repeats], order[repeats + 1]
    apart_um = np.abs(centroid_um[first] - centroid_um[second])
    unlike_um = np.abs(midline_um[first] - midline_um[second]).max(axis=1)
    if (clashes := first[np.fmax(apart_um, unlike_um) > 1e-3]).size:
        raise DefectError(f"worm {worm!r} has two different positions at {time_s[clashes[0]]:g} s")
    kept = np.delete(order, repeats + 1)
    return {name: values[kept] for name, values in arrays.items()}
