"""Pose and behaviour vectors learned from the crops, after Deserno & Bozek 2025 (eLife 106593).

api.py checks a call, and hands it to training/ or applying/. Both feed inputs/ to networks/, and
applying/ ends with report/.
"""
