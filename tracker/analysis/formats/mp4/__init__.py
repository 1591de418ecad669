"""A video for talks."""
