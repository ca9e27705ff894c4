"""API pages written from a package's docstrings. Its source is read, and never imported or run."""
