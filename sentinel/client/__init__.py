"""Asks an endpoint: finds its models, fits a question, pays for it, sends it and classifies the reply."""
