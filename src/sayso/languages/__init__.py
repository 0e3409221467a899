"""One package for each language that has an analyzer. `registry` lists the analyzers, and `stacks` every known stack.

A package's `__init__.py` names the files that it reads, as SOURCES (suffixes) and PROJECT_FILES (glob patterns,
matched against the end of a path). Its `analyzer.py` serves the patch gate, and its `detection.py` the inventory.
"""
