"""Resolve references against the rest of the repo."""
