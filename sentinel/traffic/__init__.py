"""Checks on live exchanges, and the choice of samples. No I/O."""
