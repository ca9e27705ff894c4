"""A page as the confined child sees it."""

from dataclasses import dataclass, replace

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
    # If given, only these rules' findings are reported, and with no fixes, which spares half of lint's work.
    wanted_rules: tuple[str, ...] = ()
    # Given when the project's own Sphinx built the page. Its warnings are then the truth about names.
    vocabulary: Vocabulary | None = None
    # Where `source` is a gettext catalog: the page that it translates, and for lint that page's passages.
    original: Source | None = None
    msgids: tuple[str, ...] | None = None
    is_translated: bool = False  # Sphinx replaces the text of `source` from the language's catalogs

    @property
    def docname(self) -> str:
        return (self.original or self.source).path.removeprefix(self.folder).rpartition(".")[0]

    @property
    def as_sphinx_reads_it(self) -> "PageInput":
        """An engine is given a catalog's page as the source page, in the catalog's language."""
        if self.original is None:
            return self
        return replace(self, source=self.original, original=None, msgids=None, is_translated=True)
