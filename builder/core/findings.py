"""Findings and their fixes.

Lines and columns count from 1 in code points of the author's source; the end column is exclusive.
"""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from pydantic import model_validator

from builder.core.messages import Message


class Severity(StrEnum):
    ERROR = "error"
    WARNING = "warning"
    HINT = "hint"

    def counted(self, count: int) -> Message:
        return {
            Severity.ERROR: Message("{count} error", plural="{count} errors", count=count),
            Severity.WARNING: Message("{count} warning", plural="{count} warnings", count=count),
            Severity.HINT: Message("{count} hint", plural="{count} hints", count=count),
        }[self]


@dataclass(frozen=True)
class Edit:
    line: int
    column: int
    end_line: int
    end_column: int
    text: str


@dataclass(frozen=True)
class Finding:
    path: str
    line: int
    column: int
    end_line: int
    end_column: int
    rule: str
    severity: Severity
    message: Message
    new: bool = True
    fix: tuple[Edit, ...] | None = None  # certain, so it may be applied unseen
    suggestion: tuple[Edit, ...] | None = None  # in place of a fix: a person must accept it

    @model_validator(mode="before")
    @classmethod
    def _distrust_unsorted_fix(cls, stored: Any) -> Any:
        """A finding stored before fixes were told from suggestions may hold either as its `fix`."""
        if isinstance(stored, dict) and "suggestion" not in stored:
            return stored | {"fix": None, "suggestion": stored.get("fix")}
        return stored

    def as_json(self, language: str = "en") -> dict[str, Any]:
        """The public shape, with the message in one language."""
        fields = vars(self)  # `asdict` copies every part, which takes long for the findings of a long page
        offered = (key for key in ("fix", "suggestion") if fields[key] is not None)
        edits = {key: [dict(vars(edit)) for edit in fields[key]] for key in offered}
        return fields | edits | {"message": self.message.say(language)}


@dataclass(frozen=True)
class SphinxWarning:
    """What Sphinx reported, on a line of the author's source (often the first of its paragraph)."""

    line: int
    severity: Severity
    category: str  # such as "ref.ref", "docutils" or "myst.header"; may be empty
    text: str  # in English
    path: str = ""  # of the included file or Python module that holds the line; "" for the page's own
