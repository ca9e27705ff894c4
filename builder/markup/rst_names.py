"""The directives and roles of docutils and Sphinx, by what they hold."""


def _names(names: str) -> frozenset[str]:
    return frozenset(names.split())


ADMONITIONS = _names("attention caution danger error hint important note seealso tip todo warning")
CODE_DIRECTIVES = _names("code code-block sourcecode doctest testcode testoutput parsed-literal raw")
PICTURE_DIRECTIVES = _names("image figure")
FILE_DIRECTIVES = _names("include literalinclude")
OBJECT_DIRECTIVES = frozenset(
    prefix + kind
    for prefix in ("py:", "")
    for kind in _names("function class method decorator attribute property data exception staticmethod")
)
# The body of these starts on the directive's own line.
BODY_ONLY_DIRECTIVES = ADMONITIONS | _names("epigraph highlights pull-quote compound glossary hlist")
# These take an argument, then options, then a body that is ordinary markup.
BODY_DIRECTIVES = OBJECT_DIRECTIVES | _names(
    "admonition topic sidebar container only figure table list-table versionadded versionchanged "
    "deprecated dropdown card grid grid-item grid-item-card tab-set tab-item"
)
NEED_CONTENT = ADMONITIONS | _names("admonition code code-block sourcecode parsed-literal math list-table")
DIRECTIVES = (
    BODY_ONLY_DIRECTIVES
    | BODY_DIRECTIVES
    | CODE_DIRECTIVES
    | PICTURE_DIRECTIVES
    | FILE_DIRECTIVES
    | _names(
        "math csv-table toctree contents rubric centered highlight index meta role default-role sectnum "
        "module currentmodule py:module py:currentmodule autosummary automodule autoclass autofunction "
        "automethod autodata autoattribute autoexception tabularcolumns title option envvar describe "
        "versionremoved py:classmethod classmethod py:type productionlist sectionauthor codeauthor"
    )
)

LINK_ROLES = _names("ref doc download")
PYTHON_ROLES = _names("attr class func meth mod obj data exc const")
# Roles that Sphinx draws without looking anything up, so that mending one can raise no warning.
QUIET_ROLES = PYTHON_ROLES | _names("math code literal sub sup strong emphasis file samp kbd guilabel")
ROLES = LINK_ROLES | QUIET_ROLES | _names("numref term eq")
