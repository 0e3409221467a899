"""The tests that pytest or unittest would collect, and whether each can still fail."""
