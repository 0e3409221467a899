"""Which stacks and projects a repo holds, and the evidence for each."""
