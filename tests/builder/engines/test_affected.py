import pytest

from builder.lint import lint_change
from builder.pipeline.checking import Checker
from builder.sources.changes import Change, ChangeKind
from tests.support.sites import encoded, site_with


def page(title, body=""):
    return f"{title}\n========\n\n{body}\n"


def toctree(entry, *options):
    return "".join([".. toctree::\n", *(f"   :{each}\n" for each in options), f"\n   {entry}\n"])


FILES = {
    "index_cn.rst": page("Home", toctree("part/index_cn", "maxdepth: 3")),
    "shallow_cn.rst": page("Shallow", toctree("part/index_cn", "maxdepth: 2")),
    "titles_cn.rst": page("Titles", toctree("part/index_cn", "titlesonly:")),
    "part/index_cn.rst": page("Part", toctree("leaf*", "glob:", "maxdepth: 1")),
    "part/leaf_cn.rst": page("Leaf", "Words.\n\nDetail\n------\n"),
    "nested_cn.rst": page("Nested", ".. include:: outer.inc"),
    "evaluated_cn.md": "# Evaluated\n\n```{eval-rst}\n.. literalinclude:: code.py\n```\n",
    "outer.inc": ".. include:: inner.inc\n",
    "inner.inc": ".. _inner:\n\nInner\n-----\n\n.. image:: img/a.*\n\n.. literalinclude:: code.py\n\n"
    ".. csv-table::\n   :file: my rows.csv\n\n.. raw:: html\n   :file: raw.html\n\n:term:`shard`\n",
    "img/a.png": "a",
    "code.py": "a = 1\n",
    "my rows.csv": "a,b\n",
    "raw.html": "<p>a</p>",
    "terms_cn.rst": page("Terms", ".. glossary::\n\n   shard\n      A part.\n\n.. [Report] Text."),
    "api_cn.rst": page("Api", ".. py:function:: kit.load()"),
    "native_cn.rst": page("Native", ".. cpp:function:: void run(int n)"),
    "notes_cn.md": "# Notes\n\n## Speed\n",
    "label_user_cn.rst": page("A", ":ref:`inner`"),
    "citer_cn.rst": page("B", "[Report]_"),
    "caller_cn.rst": page("C", ":func:`kit.load` :cpp:func:`run`"),
    "linker_cn.md": "# D\n\n[](notes_cn.md#speed)\n",
    "section_user_cn.rst": page("E", ":ref:`Detail`"),
}
CASES = {
    "nested include": ("inner.inc", ":term:", "New :term:", {"nested"}),
    "title in a nested include": ("inner.inc", "Inner", "Other", {"nested", "label_user"}),
    "picture in an include": ("img/a.png", "a", "b", {"nested"}),
    "literalinclude": ("code.py", "1", "2", {"nested", "evaluated"}),
    "csv-table": ("my rows.csv", "a", "c", {"nested"}),
    "raw": ("raw.html", "a", "b", {"nested"}),
    "words alone": ("part/leaf_cn.rst", "Words", "Others", set()),
    "subheading": ("part/leaf_cn.rst", "Detail", "Other", {"index", "section_user"}),
    "title": ("part/leaf_cn.rst", "Leaf", "Twig", {"index", "shallow", "titles", "part/index"}),
    "globbed page": ("part/leaf2_cn.rst", "", page("New"), {"index", "shallow", "titles", "part/index"}),
    "definition of a term": ("terms_cn.rst", "A part", "A piece", set()),
    "term": ("terms_cn.rst", "shard", "slice", {"nested"}),
    "citation": ("terms_cn.rst", "[Report]", "[Paper]", {"citer"}),
    "function": ("api_cn.rst", "load", "read", {"caller"}),
    "C++ signature": ("native_cn.rst", "int", "long", {"caller"}),
    "Markdown heading": ("notes_cn.md", "Speed", "Pace", {"linker"}),
}


@pytest.mark.parametrize(("path", "old", "new", "expected"), CASES.values(), ids=CASES)
def test_the_pages_that_a_change_reaches_are_affected_and_no_others(renderer, path, old, new, expected):
    base = site_with({f"docs/{name}": text for name, text in FILES.items()}, base={})
    file = f"docs/{path}"
    site = base.overlaid(encoded({file: FILES.get(path, "").replace(old, new)}))
    change = Change(file, ChangeKind.MODIFIED, file) if old else Change(file, ChangeKind.ADDED, None)
    with renderer.batch("affected") as batch:
        affected = Checker(batch).affected_pages(site, base, [change])
    assert {each.path.removeprefix("docs/").partition("_cn")[0] for each in affected} == expected


def test_a_label_and_a_toctree_may_move_into_an_included_file():
    moved = ".. _start:\n\nStart\n-----\n\n" + toctree("new_cn")
    files = {"docs/index_cn.rst": page("Home", moved), "docs/user_cn.rst": page("User", ":ref:`start`")}
    edits = {
        "docs/index_cn.rst": page("Home", ".. include:: start.inc"),
        "docs/start.inc": moved,
        "docs/new_cn.rst": page("New"),
    }
    base = site_with(files, base={})
    changes = [
        Change(path, ChangeKind.MODIFIED, path) if path in files else Change(path, ChangeKind.ADDED, None)
        for path in edits
    ]
    assert lint_change(base.overlaid(encoded(edits)), base, changes) == []
