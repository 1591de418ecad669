"""From a track to its per-frame series and its 253 features."""
