"""Code for the command patterns that a table cannot describe. See `records.Handler`."""
