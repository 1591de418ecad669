"""The recording format: writing, reading and export."""
