"""Execute a command and measure its effects. Permission to run it is decided elsewhere."""
