"""Path classification and glob matching. `tool_output` and `wildcards` import nothing, so the hooks can use them."""
