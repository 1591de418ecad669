"""Takes from a track what cannot be trusted, and works out the head where it is not given."""
