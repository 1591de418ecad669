"""What the strains are like: their map, their prototypes and their differences from the control."""
