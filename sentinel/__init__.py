"""Sentinel: a sidecar that tells when the model behind an LLM endpoint reasons badly."""
