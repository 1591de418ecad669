"""`wormtrack embed train`. It starts in train.py."""
