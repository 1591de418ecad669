"""From the plate and the worm on it to frames: `scene` draws the light, and `sensor` counts it."""
