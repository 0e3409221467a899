"""The environment keys that code reads, sets or declares."""
