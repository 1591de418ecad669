"""From recordings to what the networks take: upright pictures, and sequences of even steps."""
