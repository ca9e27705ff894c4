"""Comments on rendered pages, and reviews."""
