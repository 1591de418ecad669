"""Find, steer and record one worm."""
