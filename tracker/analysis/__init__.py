"""From recordings to posture, features, phenotypes and embeddings. Names load when first used."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tracker.analysis.track import Track

_NAMES = {
    "tracker.analysis.track": ("Track",),
}

__all__ = ["Track"]


def __getattr__(name: str) -> Any:
    for module, names in _NAMES.items():
        if name in names:
            return getattr(import_module(module), name)
    raise AttributeError(f"module 'tracker.analysis' has no attribute {name!r}")
