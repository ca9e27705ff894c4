"""Importing these defines the app's jobs in a worker."""

from webapp.drafts import bases, finishing, live, sharing, starting, sweeping, updating

__all__ = ["bases", "finishing", "live", "sharing", "starting", "sweeping", "updating"]
