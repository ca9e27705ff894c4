"""The names and addresses that the models give out."""

import secrets

from django.urls import reverse


def main_path(name: str, *args: object) -> str:
    """`reverse`, also while serving a preview host, which has routes of its own."""
    return reverse(name, urlconf="webapp.urls", args=args)


def choice_name(commit: str, code_pr: int | None) -> str:
    """Such as `10c517c`, `code-41261` or `10c517c-code-41261`."""
    return "-".join(filter(None, (commit, f"code-{code_pr}" if code_pr else "")))


def unguessable() -> str:
    return secrets.token_hex(10)
