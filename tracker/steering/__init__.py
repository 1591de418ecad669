"""Keeping the worm in view by moving the stage."""
