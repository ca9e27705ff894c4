"""What the worker and a confined child say to each other, as JSON."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any, NamedTuple

from pydantic import TypeAdapter

from builder.core.findings import Finding, SphinxWarning
from builder.core.limits import Limits
from builder.core.pages import PageInput
from builder.engines.seam import Rendered
from builder.profiles import Profile


class Work(StrEnum):
    RENDER = "render"
    CHECK = "check"  # render, then lint with Sphinx's warnings
    LINT = "lint"  # lint alone
    FIX = "fix"
    OUTLINE = "outline"

    @property
    def lints(self) -> bool:
        return self in (Work.CHECK, Work.LINT, Work.FIX)


@dataclass(frozen=True)
class Setup:
    profile: Profile
    limits: Limits


@dataclass(frozen=True)
class PageJob:
    work: Work
    page: PageInput
    warnings: tuple[SphinxWarning, ...] = ()  # for LINT, those of an earlier render


class DomainEntry(NamedTuple):
    """An entry in a table of one of Sphinx's domains."""

    domain: str
    table: str
    key: str | tuple[str | None, str]
    values: tuple[Any, ...]  # the docname first


@dataclass(frozen=True)
class Outline:
    """What other pages show of a page, exactly as Sphinx makes it. Nodes are as in `node_json`."""

    title: Any
    toc: Any
    toc_depth: int
    definitions: tuple[DomainEntry, ...]
    symbols: tuple[tuple[str, str], ...]  # the names and anchors of C and C++
    skeleton: list[Any]  # what is numbered
    slugs: dict[str, tuple[str, str]]  # Markdown's heading anchors, to id and title


@dataclass(frozen=True)
class Outcome(Rendered):
    """A rendered page, and whatever else its job asked for."""

    findings: tuple[Finding, ...] = ()
    fixed: str | None = None
    outline: Outline | None = None


SETUP = TypeAdapter(Setup)
JOB = TypeAdapter(PageJob)
OUTCOME = TypeAdapter(Outcome)
