"""The files that describe a project: manifests, lockfiles, tsconfig.json and bundler aliases."""
