"""Importing these defines the app's jobs in a worker."""

from webapp.reviews import placing, sources, suggestions, updates

__all__ = ["placing", "sources", "suggestions", "updates"]
