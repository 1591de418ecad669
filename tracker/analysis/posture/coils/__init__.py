"""Midlines for the frames in which the body touches itself or something else."""
