"""Sorts the rows into clusters without their labels, and counts the clusters."""
