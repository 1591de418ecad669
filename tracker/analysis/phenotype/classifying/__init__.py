"""Names a row's strain, by the paper's method and by the recommended one, and tests both."""
