"""Importing these defines the app's jobs in a worker."""

from webapp.reviews import entries, placing, sources, suggestions, updates

__all__ = ["entries", "placing", "sources", "suggestions", "updates"]
