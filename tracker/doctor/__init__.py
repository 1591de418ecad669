"""Checks this computer and a rig, moving nothing, and explains what is wrong."""
