"""`wormtrack embed apply`. It starts in apply.py."""
