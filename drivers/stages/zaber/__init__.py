"""Zaber devices that speak the ASCII protocol."""
