"""From a table of features to what tells strains apart, after Geng et al. 2003."""
