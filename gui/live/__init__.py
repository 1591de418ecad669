"""The page where worms are recorded."""
