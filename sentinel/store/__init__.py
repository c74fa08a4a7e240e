"""Reads, watches and writes the operator's files and the state folder."""
