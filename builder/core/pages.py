"""A page as the confined child sees it."""

from dataclasses import dataclass

from builder.core.text import Source


@dataclass(frozen=True)
class Vocabulary:
    """The markup that every page of a site may use, sorted. A domain's names come with and without it."""

    directives: tuple[str, ...] = ()
    roles: tuple[str, ...] = ()
    substitutions: tuple[str, ...] = ()


@dataclass(frozen=True)
class PageInput:
    source: Source
    language: str  # the code of the site it is placed in
    folder: str  # that site's source folder, such as "docs/"
    placed: bool = True  # False for a paste with no path: its file name is made up and means nothing
    has_repository: bool = True  # False before the first fetch, when no reference can be checked
    uncapped: bool = False  # report every finding, however many one rule has
    # Given when the project's own Sphinx built the page. Its warnings are then the truth about names.
    vocabulary: Vocabulary | None = None

    @property
    def docname(self) -> str:
        return self.source.path.removeprefix(self.folder).rpartition(".")[0]
