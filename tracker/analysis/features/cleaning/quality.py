"""How much of a worm a track shows."""

import numpy as np

from tracker.analysis.track import Track

type Quality = dict[str, float]  # what is unknown may be absent
QUALITY = (
    *("frames", "duration_s", "rate_hz", "found_share", "place_share", "midline_share", "head_share"),
    *(
        "confidence",
        "traction",
        "complete",
        "dropped_frames",
        "maybe_other_animal_share",
        "wrong_scale_share",
    ),
)


def quality_of(track: Track) -> Quality:
    has_midline, has_place = np.isfinite(track.midline_um).all(axis=1), np.isfinite(track.centroid_um)
    quality: Quality = {"frames": len(track.time_s)}
    if len(track.time_s):
        quality["duration_s"] = float(np.ptp(track.time_s))
        quality["found_share"] = float(np.mean(has_midline | has_place))
        quality["place_share"] = float(np.mean(has_place))
        quality["midline_share"] = float(np.mean(has_midline))
        quality["head_share"] = float(np.mean(has_midline & track.head_is_known))
    if len(track.time_s) > 1:
        quality["rate_hz"] = float(1 / np.median(np.diff(track.time_s)))
    if track.confidence is not None and has_midline.any():
        quality["confidence"] = float(track.confidence[has_midline].mean())
    return quality
