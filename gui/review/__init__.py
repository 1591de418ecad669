"""The page where recordings are looked at."""
