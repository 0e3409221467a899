"""A change in, findings out. A rule reads trees through a `RuleContext`, does no other I/O and names no language."""
