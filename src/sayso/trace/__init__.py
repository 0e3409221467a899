"""The append-only, hash-chained record of what was proposed, decided and measured. docs/trace.md has the format."""
