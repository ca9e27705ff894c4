"""Number sections and figures as a clean build does, though this process has numbered them before."""

from __future__ import annotations

from typing import Any

from sphinx.environment.collectors import EnvironmentCollector


def number_afresh(app: Any, updated: set[str]) -> None:
    """sphinx-external-toc counts on from its last run; sphinx-multitoc-numbering goes by reading order."""
    owners = (getattr(each.handler, "__self__", None) for each in app.events.listeners["env-get-updated"])
    states = [(vars(each), dict(vars(each))) for each in owners if isinstance(each, EnvironmentCollector)]
    app.env.tocs = dict(sorted(app.env.tocs.items()))
    list(app.env.check_dependents(app, updated))
    for state, earlier in states:
        state.update(earlier)
