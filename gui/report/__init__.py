"""From a folder of recordings to the phenotype report."""
