"""Checks on live replies, one file each."""
