"""Cameras: GenICam devices, and footage on disk."""
