"""What the agent may answer. A child runs strangers' text, so each answer is validated against these."""

from dataclasses import dataclass, field
from typing import Generic, NamedTuple, TypeVar

from pydantic import BaseModel

from builder.core.pages import Vocabulary
from builder.engines.seam import Destination, Passage

Result = TypeVar("Result")


@dataclass(frozen=True)
class AgentError:
    kind: str  # the exception's class
    text: str

    def __str__(self) -> str:
        return f"{self.kind}: {self.text}"[:600]


@dataclass(frozen=True)
class BuildReport:
    """What a parent found. Paths are relative to the repository."""

    sphinx: str
    documents: dict[str, Destination]  # by docname
    root_document: str
    language: str
    vocabulary: Vocabulary
    modules: frozenset[str]  # the Python files that it has imported
    setup_files: frozenset[str]  # conf.py, local extensions, and what they read as Sphinx starts
    prose_files: frozenset[str]  # those of the setup files that are no code, whatever their names
    read_only_at_start: frozenset[str]  # those whose change shows only if Sphinx starts again
    theme_folders: frozenset[str]


class ParentMessage(BaseModel):
    step: str = ""
    page: str = ""
    ready: BuildReport | None = None
    is_spent: bool = False  # it has saved the build, and a new parent is to load it
    lacks_sphinx: bool = False
    old_sphinx: str = ""  # its version
    error: AgentError | None = None
    process_id: int = 0


class ChildMessage(BaseModel, Generic[Result]):
    reading: str | None = None  # a docname; more messages follow
    error: AgentError | None = None
    result: Result | None = None


@dataclass(frozen=True)
class Loaded:
    documents: dict[str, Destination] = field(default_factory=dict)  # those that were read
    removed: tuple[str, ...] = ()
    errors: dict[str, AgentError] = field(default_factory=dict)  # by docname
    unread: frozenset[str] = frozenset()  # changed files that a new start of Sphinx did not use


@dataclass(frozen=True)
class PlacedWarning:
    path: str
    line: int  # 0 if unknown
    is_error: bool
    category: str
    text: str


@dataclass(frozen=True)
class Body:
    html: str
    title: str
    warnings: tuple[PlacedWarning, ...]
    copied_files: dict[str, str]  # from a name such as `_images/a.png` to its source in the repository
    passages: tuple[Passage, ...] = ()


class DefinedObject(NamedTuple):
    domain: str
    kind: str
    name: str
    docname: str
    shown_as: str
