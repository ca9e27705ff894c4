"""Importing these defines the app's jobs in a worker."""

from webapp.previews import (
    building,
    comparing,
    default_branch,
    drift,
    fixes,
    pastes,
    sharing,
    stale,
    submitting,
    trusting,
)

__all__ = [
    "building",
    "comparing",
    "default_branch",
    "drift",
    "fixes",
    "pastes",
    "sharing",
    "stale",
    "submitting",
    "trusting",
]
