"""From the frames that an SDK hands over to grey, timed and counted ones, for every live camera."""
