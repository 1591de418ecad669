"""From recordings to posture, features, phenotypes and embeddings. Names load when first used."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tracker.analysis.embedding.api import apply_embedding, train_embedding
    from tracker.analysis.features.batch import measure_all
    from tracker.analysis.features.kinematics.states import State
    from tracker.analysis.features.series import series_of
    from tracker.analysis.features.table import FEATURES, measure_track
    from tracker.analysis.features.worms import features_of, load_track
    from tracker.analysis.formats.wcon.reader import read_wcon
    from tracker.analysis.posture.mask import body_mask
    from tracker.analysis.posture.reading import postures_of, track_of
    from tracker.analysis.track import Track

_NAMES = {
    "embedding.api": ("apply_embedding", "train_embedding"),
    "features.batch": ("measure_all",),
    "features.series": ("series_of",),
    "features.kinematics.states": ("State",),
    "features.table": ("FEATURES", "measure_track"),
    "features.worms": ("features_of", "load_track"),
    "formats.wcon.reader": ("read_wcon",),
    "posture.mask": ("body_mask",),
    "posture.reading": ("postures_of", "track_of"),
    "track": ("Track",),
}

__all__ = [
    "FEATURES", "State", "Track", "apply_embedding", "body_mask", "features_of", "load_track", "measure_all",
    "measure_track", "postures_of", "read_wcon", "series_of", "track_of", "train_embedding",
]  # fmt: skip


def __getattr__(name: str) -> Any:
    for module, names in _NAMES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
