"""A simulated plate, worm, camera and stage controller."""
