"""The 253 features, in the order of their columns."""

import numpy as np

from tracker.analysis.features.kinematics.worm import Worm
from tracker.analysis.features.measures.body import BRIGHTNESS, EIGENWORMS, SHAPE, SIZE
from tracker.analysis.features.measures.definition import Feature
from tracker.analysis.features.measures.movement import BENDING, BODY_MOVEMENT, CENTROID_MOVEMENT, EVENTS
from tracker.analysis.track import Reals, Track

FAMILIES = {
    "Size": SIZE,
    "Shape": SHAPE,
    "Eigenworms": EIGENWORMS,
    "Brightness": BRIGHTNESS,
    "Centroid movement": CENTROID_MOVEMENT,
    "Body, head and tail movement": BODY_MOVEMENT,
    "Bending": BENDING,
    "Reversals, pauses and coils": EVENTS,
}

FEATURES = {
    name: Feature(name, label, measure.unit, family, measure.definition)
    for family, measures in FAMILIES.items()
    for measure in measures
    for name, label in measure.labels.items()
}


def measure_track(track: Track, eigenworms: Reals | None = None) -> dict[str, float]:
    features: dict[str, float] = {}
    with np.errstate(divide="ignore", invalid="ignore"):  # what cannot be worked out is left out
        worm = Worm(track, eigenworms)
        for measures in FAMILIES.values():
            for measure in measures:
                features |= measure.of(worm)
    return features
