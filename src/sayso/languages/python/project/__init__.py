"""The manifests, lockfiles and Python version of the project that contains a file."""
