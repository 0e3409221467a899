"""Read-only views of a repo's files (on disk, in a commit or with a patch applied), their diffs and snapshots."""
