"""Measuring how the camera sees the stage."""
