"""Finding the worm in a frame. `docs/finder.md` lists the steps, and the file of each."""
