"""Parker Compumotor indexers that speak the X language."""
