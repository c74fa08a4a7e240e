"""How the simulated model answers each family, from the prompt's text alone."""
