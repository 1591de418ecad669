"""The formats of other programs: reading WCON, and exporting recordings."""
