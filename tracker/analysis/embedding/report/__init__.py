"""report.html: a sample of the vectors, mapped to 3D and coloured by measures of the worm."""
