"""The definition of each feature."""
