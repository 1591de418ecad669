"""Footage on disk, played as a camera. Each kind of file has a reader."""
