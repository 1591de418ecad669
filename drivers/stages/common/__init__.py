"""What several drivers share: the serial line, the ramps of a move, polling, and the noted origin."""
