"""The simulated model, its traffic and the demo."""
