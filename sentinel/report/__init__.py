"""One view of the results, its renderings and the admin routes."""
