"""Importing these defines the app's jobs and entries, and connects its receivers."""

from webapp.github import (
    delivery_states,
    edits,
    polling,
    private_repositories,
    pulls,
    pushing,
    sign_in,
    webhooks,
)
from webapp.previews import descriptions, readers, remotes

__all__ = ["delivery_states", "edits", "polling", "pulls", "pushing", "sign_in", "webhooks"]

descriptions.describer = pulls.describe
readers.is_entitled = private_repositories.is_entitled
remotes.token_provider = private_repositories.fetching_token
