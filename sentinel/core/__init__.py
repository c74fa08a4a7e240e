"""The frozen records, the signal catalogue and the settings. No I/O."""
