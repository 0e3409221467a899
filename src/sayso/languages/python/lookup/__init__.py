"""Resolve references against the repo, the standard library and the declared packages."""
