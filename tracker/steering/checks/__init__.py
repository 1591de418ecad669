"""Whether moves did what the controller and the calibration say. Only the camera can tell."""
