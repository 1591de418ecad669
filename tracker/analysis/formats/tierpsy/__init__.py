"""Tierpsy Tracker's masked video."""
