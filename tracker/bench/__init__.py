"""A day at the microscope, with no window: all that the window does, for scripts too."""
