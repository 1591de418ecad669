"""Reads anyone's table of features, and writes tables that spreadsheets open safely."""
