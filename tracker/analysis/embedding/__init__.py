"""Pose and behaviour vectors learned from the crops, after Deserno & Bozek 2025 (eLife 106593)."""
