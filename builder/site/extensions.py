"""What well-known Sphinx extensions can define. One that is not listed here may define anything."""

import re
from dataclasses import dataclass
from enum import StrEnum, auto


class NameKind(StrEnum):
    """What a page can name, and a `conf.py` can define."""

    DIRECTIVE = auto()
    ROLE = auto()
    OPTION = auto()  # or argument, named by its directive
    LEXER = auto()
    SUBSTITUTION = auto()
    TARGET = auto()  # of `name_`
    LABEL = auto()  # or any other name that the whole site shares: a term, a citation, an object
    LINK = auto()  # in Markdown: a label, an object, a page or a file
    PAGE = auto()
    FILE = auto()
    SETTING = auto()  # one that some markup needs, such as `numfig`


@dataclass(frozen=True)
class Abilities:
    directives: str = ""  # a regular expression for their names
    roles: str = ""
    labels: bool = False
    pages: bool = False  # it generates folders of them
    anything: bool = False


UNKNOWN = Abilities(".*", ".*", labels=True, pages=True, anything=True)
INERT = Abilities()
# These import the modules that a page names.
IMPORTING = ("sphinx.ext.autodoc", "sphinx.ext.autosummary", "sphinx.ext.inheritance_diagram")
_AUTODOC = Abilities(r"auto\w+", "autolink", labels=True)
_KNOWN = {
    r"sphinx\.ext\.(autodoc(\..+)?|autosummary|napoleon)|sphinx_autodoc_typehints": _AUTODOC,
    r"sphinx\.ext\.apidoc|sphinxcontrib\.apidoc|autoapi\.extension|autodoc2": Abilities(
        r"auto[\w-]+", labels=True, pages=True
    ),
    r"sphinx\.ext\.doctest": Abilities("doctest|test(setup|cleanup|code|output)"),
    r"sphinx\.ext\.graphviz": Abilities("graphviz|(di)?graph"),
    r"sphinx\.ext\.ifconfig": Abilities("ifconfig"),
    r"sphinx\.ext\.inheritance_diagram": Abilities("inheritance-diagram|graphviz|(di)?graph"),
    r"sphinx\.ext\.intersphinx": Abilities(roles="external[:+].+"),
    r"sphinx\.ext\.todo": Abilities("todo|todolist"),
    r"sphinx_inline_tabs|sphinx_tabs\.tabs": Abilities("tabs?|(group|code)-tab"),
    r"sphinx_togglebutton": Abilities("toggle"),
    r"sphinxcontrib\.mermaid": Abilities("mermaid|autoclasstree"),
    r"sphinxcontrib\.programoutput": Abilities("(program|command)-output"),
    r"sphinxcontrib\.towncrier(\.ext)?": Abilities("towncrier-draft-entries"),
    r"sphinxcontrib\.youtube": Abilities("youtube|vimeo|peertube"),
    r"sphinx_issues": Abilities(roles="issue|pr|user|commit|pypi|cve|cwe"),
    # What the first two define is told from their settings and from the pages.
    r"sphinx\.ext\.(extlinks|autosectionlabel|coverage|duration|githubpages|imgconverter|imgmath|linkcode"
    r"|mathjax|viewcode)|myst_parser|recommonmark|notfound\.extension|sphinx_(copybutton|favicon|sitemap"
    r"|last_updated_by_git|markdown_tables|reredirects|rtd_theme)|sphinxext\.(opengraph|rediraffe)"
    r"|sphinxcontrib\.(jquery|\w+converter)|alabaster|furo": INERT,
}


def abilities(extension: str) -> Abilities:
    return next((known for names, known in _KNOWN.items() if re.fullmatch(names, extension)), UNKNOWN)
