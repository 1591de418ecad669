"""XY stages."""
