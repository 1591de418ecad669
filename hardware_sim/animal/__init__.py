"""The worm: its strain and age, and how it moves or which postures it replays."""
