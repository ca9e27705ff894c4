"""Findings and their fixes.

Lines and columns count from 1 in code points of the author's source; the end column is exclusive.
"""

from dataclasses import asdict, dataclass
from enum import StrEnum
from typing import Any

from builder.messages import Message


class Severity(StrEnum):
    ERROR = "error"
    WARNING = "warning"
    HINT = "hint"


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
    fix: tuple[Edit, ...] | None = None

    def as_json(self, language: str = "en") -> dict[str, Any]:
        """The public shape, with the message in one language."""
        fix = None if self.fix is None else [asdict(edit) for edit in self.fix]
        return asdict(self) | {"message": self.message.say(language), "fix": fix}


@dataclass(frozen=True)
class SphinxWarning:
    """What Sphinx reported, on a line of the author's source (often the first of its paragraph)."""

    line: int
    severity: Severity
    category: str  # such as "ref.ref", "docutils" or "myst.header"; may be empty
    text: str  # in English
