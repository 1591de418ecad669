"""WCON, the common format of worm trackers. It is read from `parts` to `records` to `numbers`."""
