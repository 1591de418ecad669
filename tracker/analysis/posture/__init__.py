"""From crops to the midline, widths and head of the worm."""
