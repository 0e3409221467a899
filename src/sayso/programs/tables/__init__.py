"""Tuples of `Program`s, whose names `catalogue` indexes. See `records` for the fields."""
