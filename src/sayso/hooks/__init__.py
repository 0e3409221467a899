"""One handler for each hook event, and their fallback."""
