"""Takes from a track the places that say nothing of the worm's travel on the plate."""

from dataclasses import replace

import numpy as np

from tracker.analysis.features.kinematics.motion import gets_nowhere
from tracker.analysis.features.kinematics.shape import length_um, tangent_angles_rad
from tracker.analysis.track import Track

PINNED_LENGTHS = 0.001
LEAST_WRIGGLE_RAD = 0.1  # a body that hardly changes shape may really stay in one place
HELD_LENGTHS = 1.0  # a stage keeps its worm about this near to the middle of the picture


def without_places(track: Track) -> Track:
    return replace(track, centroid_um=np.full_like(track.centroid_um, np.nan))


def is_pinned(track: Track) -> bool:
    """The source centres each shape on one point, or hangs it from one end."""
    midline_um = track.midline_um[np.isfinite(track.midline_um).all(axis=1)]
    if len(midline_um) < 2:
        return False
    anchors_um = np.column_stack([midline_um.mean(axis=1), midline_um[:, [0, midline_um.shape[1] // 2, -1]]])
    strayed_um = np.abs(anchors_um - anchors_um[0]).max(axis=0).min()
    return bool(
        strayed_um < PINNED_LENGTHS * length_um(midline_um[:1])[0]
        and tangent_angles_rad(midline_um).std(axis=0).mean() > LEAST_WRIGGLE_RAD
    )


def is_held_in_view(track: Track, traction: float) -> bool:
    """It crawls and never leaves the spot. A worm that only slips still wanders off."""
    if not gets_nowhere(traction):
        return False
    places_um = track.centroid_um[np.isfinite(track.centroid_um)]
    strayed_um = np.percentile(np.abs(places_um - places_um.mean()), 95)
    return bool(strayed_um < HELD_LENGTHS * np.nanmedian(length_um(track.midline_um)))
