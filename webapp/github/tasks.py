"""Importing these defines the app's jobs and entries, and connects its receivers."""

from webapp.github import delivery_states, edits, polling, pulls, pushing, sign_in, webhooks
from webapp.previews import descriptions

__all__ = ["delivery_states", "edits", "polling", "pulls", "pushing", "sign_in", "webhooks"]

descriptions.describer = pulls.describe
