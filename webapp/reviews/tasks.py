"""Importing these defines the app's jobs and receivers in a worker."""

from webapp.reviews import entries, groups, placing, reviewing, sources, suggestions, updates

__all__ = ["entries", "groups", "placing", "reviewing", "sources", "suggestions", "updates"]
