"""The loop that takes each frame from the camera to the finder, the pilot and the file."""
