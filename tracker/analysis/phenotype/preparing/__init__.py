"""What every step starts from: the usable rows, their scaling, and their folds."""
