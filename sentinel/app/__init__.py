"""The monitor, wired for `run` and for `check`."""
