"""Claims and session facts in, a status for each claim out."""
