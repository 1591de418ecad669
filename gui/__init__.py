"""The window. It sends commands and draws snapshots, and decides nothing."""
