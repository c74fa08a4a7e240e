"""Runs experiments: the scheduler, the loop and the life cycle of a server."""
