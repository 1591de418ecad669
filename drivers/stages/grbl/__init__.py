"""Boards that run GRBL 1.1."""
