"""Finding the worm in a frame."""
