"""One module for each probe family."""
