"""The wormtrack command."""
