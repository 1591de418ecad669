"""What users set: the rig, its calibration, and the plan of one recording."""
