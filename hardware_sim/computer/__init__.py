"""Faults of the computer and its disk."""
