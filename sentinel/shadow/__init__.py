"""Decides what to ask next, keeps the budget and calls the endpoint."""
