"""What Galley uses of GitHub's description of a pull request."""

from dataclasses import dataclass
from typing import Any

from builder.sources import TargetBranch
from webapp.github.models import Pull
from webapp.previews.descriptions import Description
from webapp.previews.models import Project


def field(value: Any, *names: str) -> Any:
    """A nested field, or None. Payloads leave out what was deleted, such as a fork or an account."""
    for name in names:
        value = value.get(name) if isinstance(value, dict) else None
    return value


def text(value: Any, *names: str) -> str:
    found = field(value, *names)
    # No database stores a NUL or half a surrogate pair.
    return found.replace("\0", "").encode(errors="replace").decode() if isinstance(found, str) else ""


@dataclass(frozen=True)
class Facts:
    title: str = ""
    body: str = ""
    author: str = ""
    author_id: int | None = None
    head: str = ""
    head_repo: str = ""
    head_branch: str = ""
    base_branch: str = ""
    base_commit: str = ""
    closed: bool = False
    merged: bool = False
    private: bool = False  # of the repository
    updated_at: str = ""  # in UTC, so that the texts sort as the times do
    created_at: str = ""
    draft: bool = False
    requested_reviewers: str = ""  # their logins, with spaces between

    @classmethod
    def of(cls, pull: Any) -> "Facts":
        author_id = field(pull, "user", "id")
        requested = field(pull, "requested_reviewers")
        logins = [text(each, "login") for each in requested] if isinstance(requested, list) else []
        return cls(
            title=text(pull, "title"),
            body=text(pull, "body"),
            author=text(pull, "user", "login"),
            author_id=author_id if isinstance(author_id, int) else None,
            head=text(pull, "head", "sha")[:64],
            head_repo=text(pull, "head", "repo", "full_name"),
            head_branch=text(pull, "head", "ref"),
            base_branch=text(pull, "base", "ref"),
            base_commit=text(pull, "base", "sha"),
            closed=text(pull, "state") == "closed",
            merged=bool(text(pull, "merged_at")),
            private=field(pull, "base", "repo", "private") is True,
            updated_at=text(pull, "updated_at"),
            created_at=text(pull, "created_at"),
            draft=field(pull, "draft") is True,
            requested_reviewers=" ".join(logins),
        )

    @classmethod
    def known(cls, project: Project, number: int | None) -> "Facts":
        stored = Pull.objects.filter(preview__project=project, preview__pr=number or 0)
        return next((cls(**each) for each in stored.values_list("stored_facts", flat=True)), cls())

    @property
    def description(self) -> Description | None:
        if not (self.title and self.base_branch):
            return None
        target = TargetBranch(self.base_branch, self.base_commit)
        return Description(self.title, self.author, self.body, target, self.closed)
