"""What the pylon and GenTL drivers share: settings, pixel formats, timing and the reader thread."""
