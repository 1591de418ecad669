"""From a table of features to what tells strains apart, after Geng et al. 2003.

`api` is the way in. `analysis` runs the steps, each of which has a folder, and `results` is what they yield.
"""
