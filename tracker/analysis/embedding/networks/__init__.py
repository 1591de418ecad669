"""The pose and behaviour networks, the file that holds them, and the device that runs them."""
