"""The parts of `measure_all`: the work on one file, the series files, and carrying on after a stop."""
