"""References across pages, against a real sphinx-build of the whole site."""

import subprocess
import sys
from dataclasses import replace

import lxml.html
import pytest

from builder.engines.builtin.sphinx_app import sphinx_settings
from builder.pipeline.checking import Checker
from builder.pipeline.pipeline import linting_renderer
from builder.profiles import load_profile
from builder.site.site import Site
from builder.sources.snapshot import Snapshot
from tests.support.sites import encoded, links, parsed

PAGES = {
    "unfinished.md": "---\norphan: true\n---\n# Unfinished\n\n[To come]()\n",
    "untitled.md": "---\norphan: true\n---\n# Untitled\n\n###\n\nText.\n",
    "index.rst": """
Home
====

.. toctree::
   :numbered:
   :includehidden:

   blocks
   notes
   parts

.. toctree::
   :glob:
   :maxdepth: 1

   api/*
   uses*
""",
    "blocks.rst": """
Blocks
======

Limits
------

.. _limits:

Other *limits*
--------------

.. figure:: dot.svg
   :name: fig-flow

   The flow,
   on two lines

.. _tab-sizes:

.. list-table:: Sizes

   * - a

.. _code-load:

.. code-block:: python
   :caption: Loading

   load()

.. note::
   :name: a-note

   An _`inline target`.

.. _fields:

:Colour: red

.. math:: a = b
   :label: first

.. math:: c = d
   :label: second

.. glossary::

   Check point
   ``tensor`` core : key
      Saved state.

   检查点
      状态。

.. [Report31] A report.

.. _while:

The while loop
--------------

.. productionlist:: lang
   loop: "while" `test`
   test: "x"

.. _twice:

Early
-----

Shown as an example::

   .. _only-shown:

.. toctree::
   :hidden:

   hidden
""",
    "hidden.rst": "Hidden\n======\n\n.. figure:: dot.svg\n   :name: fig-hidden\n\n   Tucked away\n",
    "notes.md": """
(notes-top)=
# Notes on `x`

```{figure} dot.svg
:name: fig-notes

Drawn in MyST
```

:::{table} Rates
:name: tab-rates

| a |
|---|
| 1 |
:::

$$
e = f
$$ (third)

```{glossary}
Shard
  A part.
```

```{eval-rst}
.. _in-eval:

.. rubric:: Evaluated

.. py:function:: evaluated(x)

.. include:: inc/eval.inc
```

```{py:module} mysty
```

```{py:class} Box
```

```{include} inc/part.markdown
```

## Plain heading
""",
    "inc/eval.inc": ".. envvar:: FROM_EVAL\n",
    "inc/part.markdown": "(in-markdown-part)=\n## Included heading\n",
    "parts.rst": "Parts\n=====\n\n.. _before-include:\n\n.. include:: inc/outer.inc\n",
    "inc/outer.inc": "Outer\n-----\n\n.. currentmodule:: kit\n\n.. include:: inc/inner.txt\n",
    "inc/inner.txt": ".. _deep:\n\nInner\n-----\n\n.. function:: nested()\n\n.. _twice:\n\nLate\n----\n",
    "api/python.rst": """
Python
======

.. module:: kit
   :synopsis: Tools.

.. function:: load(path)
              load_all(paths)

.. class:: Reader
   :canonical: kit.impl.BaseReader

   .. method:: Reader.read()

   .. class:: Options

      .. attribute:: size

.. py:function:: unlisted()
   :no-index:

.. py:data:: LIMIT
   :module: other

.. py:decorator:: cached
""",
    "api/plain.rst": """
Plain
=====

.. py:class:: pkg.Pair(a, b)

   .. py:method:: swap()

.. py:decorator:: pkg.wraps
""",
    "api/native.rst": """
Native
======

.. c:struct:: point

   .. c:member:: int x

.. c:type:: void (*callback)(int code)

.. c:macro:: MAX_SIZE

.. cpp:namespace:: geo

.. cpp:class:: template<typename T> Grid

   .. cpp:function:: T at(Cell cell) const

.. cpp:enum-class:: Side

   .. cpp:enumerator:: left

.. js:module:: ui

.. js:class:: Panel(title)

   .. js:method:: open()

.. rst:directive:: .. cards:: name
                   .. tabs:: name

   .. rst:directive:option:: sync

.. rst:role:: issue
""",
    "api/cells.rst": "Cells\n=====\n\n.. cpp:struct:: geo::Cell\n\n.. c:function:: int area(point *p)\n",
    "api/tools.rst": """
Tools
=====

.. program:: kit run

.. option:: -o <file>, --out <file>

.. program:: None

.. option:: --verbose

.. envvar:: KIT_HOME

.. confval:: batch_size
""",
    "uses.rst": """
Uses
====

:ref:`limits` :ref:`fig-flow` :ref:`tab-sizes` :ref:`code-load` :ref:`note <a-note>` :ref:`fields`
:ref:`that <inline target>` :ref:`twice` :ref:`deep` :ref:`before-include` :ref:`in-eval` :ref:`notes-top`
:ref:`fig-notes` :ref:`in-markdown-part` :ref:`The while loop` :ref:`Plain heading` :ref:`inner`
:keyword:`while` :term:`check point` :term:`tensor core` :term:`检查点` :term:`shards <Shard>` [Report31]_
:token:`lang:loop` :option:`kit run -o` :option:`--verbose=2` :envvar:`KIT_HOME` :envvar:`FROM_EVAL`
:confval:`batch_size`

:numref:`fig-flow` :numref:`fig-hidden` :numref:`fig-notes` :numref:`tab-rates` :numref:`code-load`
:numref:`deep` :numref:`{name} is {number} <tab-sizes>` :numref:`fig-own` :eq:`second`

:mod:`kit` :mod:`mysty` :func:`kit.load_all` :class:`kit.impl.BaseReader` :meth:`~kit.Reader.read`
:attr:`kit.Reader.Options.size` :data:`other.LIMIT` :func:`kit.nested` :func:`evaluated` :class:`mysty.Box`
:meth:`.swap` :deco:`kit.cached` :deco:`pkg.wraps` :func:`kit.unlisted`

:c:struct:`point` :c:member:`point.x` :c:type:`callback` :c:macro:`MAX_SIZE` :c:func:`area`
:cpp:class:`geo::Grid` :cpp:func:`geo::Grid::at` :cpp:enumerator:`geo::Side::left` :cpp:expr:`geo::Cell*`
:js:mod:`ui` :js:meth:`ui.Panel.open` :rst:dir:`tabs` :rst:dir:`cards` :rst:dir:`tabs:sync` :rst:role:`issue`

:any:`kit.load` :any:`fig-flow` :any:`KIT_HOME` :any:`MAX_SIZE` :any:`ui.Panel` :any:`api/plain` :any:`first`

.. cpp:alias:: geo::Grid::at

.. currentmodule:: kit

.. function:: save(reader: Reader) -> pkg.Pair

   Like :func:`load`.

.. figure:: dot.svg
   :name: fig-own

   Its own
""",
    "uses_myst.md": """
# Uses in MyST

[a](limits) [](#deep) [](fig-flow) [b](kit.load) [](notes.md#plain-heading) [c](KIT_HOME) <project:#tab-rates>
{ref}`fig-notes` {term}`Shard` {math:numref}`third` {eq}`first` {numref}`tab-sizes` {py:mod}`kit`
{cpp:class}`geo::Grid`

```{eval-rst}
:ref:`deep` and [Report31]_
```
""",
    "dot.svg": "<svg xmlns='http://www.w3.org/2000/svg'/>",
}
FAULTY = """
Faulty
======

:ref:`only-shown` :ref:`a-note` :term:`nothing` :eq:`none` [Nobody]_ :numref:`a-note` :numref:`genindex`
:numref:`{0} {number} <fig-flow>`

:ref:`python:comments` is elsewhere, and Sphinx makes `the index <genindex.html>`__.

.. confval:: timeout
   :type: :own-role:`int`
"""


@pytest.fixture(scope="module")
def profile():
    plain = load_profile("sphinx")
    settings = {
        "extensions": [*plain.sphinx["extensions"], "sphinx.ext.autosectionlabel"],
        "suppress_warnings": ["autosectionlabel.*"],
        "numfig": True,
        "intersphinx_mapping": {"python": []},
    }
    return replace(plain, sphinx=plain.sphinx | settings)


@pytest.fixture(scope="module")
def check(profile):
    files = {f"docs/en/{path}": text for path, text in (PAGES | {"faulty.rst": FAULTY}).items()}
    site = Site(Snapshot().overlaid(encoded(files)), profile)
    with linting_renderer(profile) as renderer, renderer.batch("references") as batch:
        yield lambda path: Checker(batch).check(site, f"docs/en/{path}")


@pytest.fixture(scope="module")
def built(profile, tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    settings = "".join(f"{name} = {value!r}\n" for name, value in sphinx_settings(profile, "en").items())
    for path, text in (PAGES | {"conf.py": settings}).items():
        (folder / path).parent.mkdir(exist_ok=True)
        (folder / path).write_text(text)
    subprocess.run([sys.executable, "-m", "sphinx", "-q", folder, folder / "out"], check=True)
    return folder / "out"


def shown(body):
    """Links and numbers."""
    found = [
        (link.text_content(), link.get("href"), link.get("title")) for link in body.iterfind(".//a[@href]")
    ]
    kinds = ("caption-number", "eqno", "section-number")
    return found, [each.text_content() for name in kinds for each in body.find_class(name)]


@pytest.mark.parametrize("path", [path for path in PAGES if path.endswith((".rst", ".md"))])
def test_a_page_has_the_links_of_a_whole_build(check, built, path):
    outcome = check(path)
    [real] = lxml.html.parse(built / f"{path.partition('.')[0]}.html").iterfind(".//*[@role='main']")
    assert outcome.failure is None
    assert shown(parsed(outcome.html)) == shown(real)
    if path.startswith("uses"):
        assert len(shown(real)[0]) > 12
        assert outcome.findings == ()


def test_references_that_sphinx_cannot_resolve_are_reported_and_crash_nothing(check):
    outcome = check("faulty.rst")
    said = " ".join(each.message.en for each in outcome.findings)
    assert outcome.failure is None and [href for _, href in links(outcome.html) if ".html" in href] == [
        "genindex.html"
    ]
    assert "python:comments" not in said and "genindex.html" not in said
    for part in (
        "No page defines the label “only-shown”",
        "“a-note” stands before no title",
        "No glossary has the term “nothing”",
        "No equation has the label “none”",
        "No page defines the citation [Nobody]",
        "'fig-flow' cannot be resolved",
    ):
        assert part in said
