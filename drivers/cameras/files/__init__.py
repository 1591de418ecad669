"""Readers of footage on disk, one for each kind of file."""
