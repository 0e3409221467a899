"""The facts that follow from the syntax of a single Python file."""
