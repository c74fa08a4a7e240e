"""Statistics, with no I/O: the betting test, exact tests and confidence intervals."""
