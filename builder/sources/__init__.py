"""Read-only views of files: a commit, a folder, or either with files laid over it."""
