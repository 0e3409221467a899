"""What the syntax of one file shows. Nothing here resolves a name in another file."""
