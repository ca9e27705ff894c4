"""Importing these defines the app's jobs in a worker."""

from webapp.reviews import entries, groups, placing, sources, suggestions, updates

__all__ = ["entries", "groups", "placing", "sources", "suggestions", "updates"]
