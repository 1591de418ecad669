"""Compares new rows with known strains."""
