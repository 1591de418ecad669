"""A finished recording: its frames and midlines, and a process for the heavy work on it."""
