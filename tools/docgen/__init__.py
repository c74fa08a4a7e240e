"""Writes the look-up tables in docs/reference/ from the code. `make exports` runs it."""
