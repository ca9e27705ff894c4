"""The built-in engine behind the seam. It runs nothing of a repository, so there is no base to read."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import Self

from builder.core.pages import PageInput, Vocabulary
from builder.engines.builtin.affected import affected_paths
from builder.engines.builtin.protocol import Work
from builder.engines.builtin.renderer import Batch, Renderer, run_or_raise
from builder.engines.cache import engine_version
from builder.engines.seam import Destination, Inventory, Rendered
from builder.markup.rst_names import DIRECTIVES, ROLES
from builder.site.navigation import plain_title
from builder.site.site import Site
from builder.sources.changes import Change
from builder.sources.snapshot import Snapshot

_VOCABULARY = Vocabulary(tuple(sorted(DIRECTIVES)), tuple(sorted(ROLES)), ("release", "today", "version"))


@dataclass(frozen=True)
class BuiltinSession:
    runner: Renderer | Batch
    site: Site
    left_out: Sequence[str] = ()

    def render(self, page: PageInput) -> Rendered:
        return run_or_raise(self.runner, self.site, Work.RENDER, page)

    def inventory(self, language: str) -> Inventory:
        """As far as the scans can tell."""
        index, titles = self.site.index(language), self.site.navigation(language).titles
        paths = {docname: each.path for docname, each in index.generated.items()} | dict(index.documents)
        labels = {name: definitions[-1] for name, definitions in index.labels.items()}
        return Inventory(
            {docname: Destination(path, titles.get(docname, "")) for docname, path in paths.items()},
            {
                name: Destination(label.path, plain_title(label.title or "", label.path))
                for name, label in labels.items()
            },
            {name: each.kind for name, each in index.objects.items()},
            _VOCABULARY,
        )

    def vocabulary(self, language: str) -> Vocabulary:
        return _VOCABULARY

    def affected(self, base: Site, changes: Sequence[Change]) -> Sequence[str]:
        return affected_paths(self.runner, self.site, base, changes)

    def themed_file(self, language: str, name: str) -> bytes | None:
        return None


@dataclass(frozen=True)
class BuiltinEngine:
    """With a batch for `runner`, all its sessions share one child."""

    runner: Renderer | Batch

    @property
    def version(self) -> str:
        return engine_version()

    def open(self, base: Snapshot) -> Self:
        return self

    def fork(self, site: Site) -> AbstractContextManager[BuiltinSession]:
        return nullcontext(BuiltinSession(self.runner, site))
