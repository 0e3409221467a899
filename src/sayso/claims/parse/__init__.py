"""Parse an English message into claims: Markdown lines, then sentences of tokens, then clauses, then assertions."""
