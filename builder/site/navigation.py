"""The sidebar, breadcrumbs and search list of one language's site, drawn from the index alone."""

import fnmatch
import posixpath
import re
from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import count

from lxml.html.defs import tags as HTML_TAGS
from markdown_it import MarkdownIt

from builder.core.text import Format, format_of
from builder.markup.scan import Toctree
from builder.site.index import SiteIndex

_RST_MARKUP = re.compile(
    r"\\ |\\(?P<escaped>.)|``(?P<literal>.+?)``(?!`)"
    r"|:(?:ref|doc|term|download|any|numref):`(?P<titled>[^`<]+?) ?<[^`<>]+>`"
    r"|`(?P<linked>[^`<]+?) <[^`<>]+>`__?"
    r"|(?::[\w:.-]{1,30}:)?`(?P<interpreted>[^`]+)`_{0,2}"
    r"|(?<!\w)(\*\*?)(?P<stressed>[^\s*](?:[^*]*[^\s*])?)\6(?!\w)"
)
_MARKDOWN = MarkdownIt("commonmark").enable("strikethrough")
_MYST_ROLE = re.compile(r"\{[\w:.-]{1,30}\}(?=`)")
_TAG_NAME = re.compile(r"</?([\w-]+)")
_ANY_MARKUP = re.compile(r"[\\`*<&~]|\]\(|(?<![^\W_])_")  # most titles have none, and need no parser
_LONGEST_MARKUP = 1000
_LONGEST_TITLE = 200
_DEEPEST = 30
_MOST_PATTERNS = 500  # each is tried on every page; pages that later ones name hang under their folders
_CONTENTS = "contents"
_FOLDER_PAGES = ("index", "Overview", "README")


def _rst_words(markup: str) -> str:
    return _RST_MARKUP.sub(lambda match: next(filter(None, match.groupdict().values()), ""), markup)


def _markdown_words(markup: str) -> Iterator[str]:
    for token in _MARKDOWN.parseInline(_MYST_ROLE.sub("", markup))[0].children or ():
        if token.type in ("text", "code_inline"):
            yield token.content
        elif token.type == "html_inline" and (tag := _TAG_NAME.match(token.content)):
            name = tag[1].lower()
            # `List<int>` is a tag to Markdown, but not to its author.
            yield " " if name == "br" else "" if name in HTML_TAGS else token.content


@lru_cache(maxsize=4096)
def _without_markup(markup: str, is_rst: bool) -> str:
    return _rst_words(markup) if is_rst else "".join(_markdown_words(markup))


def plain_title(markup: str, path: str = "") -> str:
    """`path` is of the page that has the title, and gives its format."""
    title = " ".join(markup[:_LONGEST_MARKUP].split())
    if _ANY_MARKUP.search(title):
        title = _without_markup(title, format_of(path) in (Format.RST, None))
    return "".join(filter(str.isprintable, " ".join(title.split())))[:_LONGEST_TITLE]


@dataclass(frozen=True)
class Entry:
    title: str
    docname: str  # for a folder with no page of its own, the first page in it
    has_children: bool = False
    current: bool = False
    children: list["Entry"] = field(default_factory=list)  # only on the way to the current page
    caption: str = ""  # of the toctree that this entry opens


class Navigation:
    """Toctrees give the tree. A page in none hangs under its folder, as most API pages do."""

    def __init__(self, index: SiteIndex) -> None:
        self._index = index
        self._suffix = index.layout.suffix(index.language)
        self.home = index.layout.home(index.language)
        self.titles = {name: page.api_name.rpartition(".")[2] for name, page in index.generated.items()}
        for docname, path in index.documents.items():
            if index.layout.is_one_site and index.layout.language(path) != index.language:
                continue
            title = plain_title(index.scans[path].title or "", path)
            self.titles[docname] = title or posixpath.basename(docname)
        self._patterns = count()
        self._parents: dict[str, str] = {}
        self._children: dict[str, list[str]] = defaultdict(list)
        self._labels: dict[str, str] = {}  # where the sidebar's wording is not the page's title
        self._captions: dict[str, str] = {}  # by the first page of each toctree that has one
        self._follow_toctrees(self.home)
        if not self._children and _CONTENTS in self.titles:  # where the home page is only a welcome
            self._follow_toctrees(_CONTENTS, self.home)
        for docname in sorted(self.titles, key=self._folder_pages_first):
            if docname not in self._parents and docname != self.home:
                self._hang_under_folder(docname)
                self._follow_toctrees(docname)

    @property
    def landing(self) -> str:
        """The home page or, in a tree that has none, the first page of its sidebar."""
        first = [] if self.home in self.titles else self.sidebar("")[:1]
        return first[0].docname if first else self.home

    def _is_folder_page(self, docname: str) -> bool:
        return posixpath.basename(docname).removesuffix(self._suffix) in _FOLDER_PAGES

    def _folder_pages_first(self, docname: str) -> tuple[bool, int, str]:
        leads = self._is_folder_page(docname)
        return not leads, docname.count("/") if leads else 0, docname.lower()

    def _adopt(self, parent: str, child: str) -> None:
        self._parents[child] = parent
        self._children[parent].append(child)

    def _listed_in(self, docname: str, toctree: Toctree) -> Iterator[tuple[str, str]]:
        for title, target in toctree.entries:
            name = posixpath.splitext(target)[0] if format_of(target) else target
            name = posixpath.normpath(posixpath.join("/", posixpath.dirname(docname), name)).lstrip("/")
            name = self._index.layout.stored_docname(name, self._index.language)
            is_pattern = toctree.glob and name not in self.titles and next(self._patterns) < _MOST_PATTERNS
            matches = sorted(fnmatch.filter(self.titles, name[:_LONGEST_TITLE])) if is_pattern else [name]
            yield from ((title, match) for match in matches if match in self.titles)

    def _follow_toctrees(self, start: str, under: str | None = None) -> None:
        """What `start` lists hangs under it, or else under the page that is given."""
        waiting = deque([(start, under or start)])
        while waiting:
            lister, parent = waiting.popleft()
            path = self._index.documents.get(lister)
            for toctree in self._index.scans[path].toctrees if path else ():
                caption = toctree.caption
                for title, docname in self._listed_in(lister, toctree):
                    if docname not in self._parents and docname != self.home:
                        self._adopt(parent, docname)
                        waiting.append((docname, docname))
                        self._captions[docname], caption = caption.strip("\"'")[:_LONGEST_TITLE], ""
                        if title:
                            self._labels[docname] = title

    def _hang_under_folder(self, docname: str) -> None:
        folder = posixpath.dirname(docname)
        self._adopt(
            self._folder_node(posixpath.dirname(folder) if self._is_folder_page(docname) else folder), docname
        )

    def _folder_node(self, folder: str) -> str:
        if not folder or folder.count("/") > _DEEPEST:
            return self.home
        for name in _FOLDER_PAGES:
            for docname in (f"{folder}/{name}{self._suffix}", f"{folder}/{name}"):
                if docname in self._parents:
                    return docname
        if (node := f"{folder}/") not in self._parents:
            self._labels[node] = posixpath.basename(folder)
            self._adopt(self._folder_node(posixpath.dirname(folder)), node)
        return node

    def _entry(self, node: str, way: list[str]) -> Entry:
        page = node
        while page not in self.titles:
            page = self._children[page][0]
        children = self._children.get(node, [])
        opened = [self._entry(child, way) for child in children] if node in way else []
        title = self._labels.get(node) or self.titles[node]
        return Entry(title, page, bool(children), [node] == way[-1:], opened, self._captions.get(node, ""))

    def _way_to(self, docname: str) -> list[str]:
        way = []
        while docname in self._parents:
            way.append(docname)
            docname = self._parents[docname]
        return way[::-1][:_DEEPEST]

    def sidebar(self, docname: str) -> list[Entry]:
        way = self._way_to(docname)
        return [self._entry(node, way) for node in self._children.get(self.home, [])]

    def breadcrumbs(self, docname: str) -> list[Entry]:
        return [self._entry(node, []) for node in self._way_to(docname)]

    def search_list(self) -> list[tuple[str, str, str]]:
        """Each page's docname, title and API names."""
        names = defaultdict(list)
        for named in self._index.objects_by_last_name.values():
            for each in named:
                names[each.docname].append(each.name)
        return [(docname, title, " ".join(names[docname])) for docname, title in sorted(self.titles.items())]
