"""Programs for working on Sentinel, which are not shipped with it."""
