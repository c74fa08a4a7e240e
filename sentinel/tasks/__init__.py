"""Reads the operator's files of questions."""
