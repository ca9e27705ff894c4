"""Importing these defines the app's jobs, errands and receivers."""

from webapp.github import delivery_states, edits, polling, pushing, webhooks

__all__ = ["delivery_states", "edits", "polling", "pushing", "webhooks"]
