"""Use cases that the command line, hooks, MCP and the library share."""
