"""Importing these defines the app's jobs in a worker."""

from webapp.reviews import placing, sources, suggestions

__all__ = ["placing", "sources", "suggestions"]
