"""Extensions' HTML and line numbers, fitted to the workspace."""

import json

from builder.core.text import Source
from builder.engines.project.bodies import author_lines, workspace_body
from builder.engines.project.protocol import Body
from builder.sources.snapshot import Snapshot
from tests.support.project_engine import text_of


def fitted(html, read=lambda name: None):
    return workspace_body(Body(html, "", (), {}), "a/b", "docs/a/b.rst", Snapshot(), read, author_lines(None))


def test_each_tab_is_shown_under_its_label():
    labels = "".join(f'<button class="sphinx-tabs-tab" aria-controls="{n}">Tab {n}</button> ' for n in "12")
    panels = "".join(f'<div role="tabpanel" id="{n}" hidden="true">Panel {n}</div> ' for n in "12")
    html = fitted(f"<div>{labels}</div>{panels}")
    assert text_of(html) == "Tab 1 Panel 1 Tab 2 Panel 2"
    assert "hidden" not in html


def test_a_tabs_switch_and_an_outputs_style_are_not_shown_as_source():
    tab = '<input class="tab-input" type="radio"><label class="tab-label">Linux</label> '
    output = '<div class="output text_html"><div><style scoped>td {}</style>42</div></div>'
    assert text_of(fitted(tab + output)) == "Linux 42"


def test_a_drawing_is_inlined_and_permalinks_go():
    html = fitted(
        '<h1>T<a class="headerlink" href="#t">¶</a></h1>'
        '<object data="../_images/g.svg" type="image/svg+xml"><p>graph</p></object>',
        {"_images/g.svg": b"<svg/>"}.get,
    )
    assert html == '<h1>T</h1><img alt="graph" src="data:image/svg+xml;base64,PHN2Zy8+">'


def test_the_lines_of_myst_nb_lead_into_the_notebook():
    cells = [
        {"cell_type": "markdown", "source": lines} for lines in (["One"], ["Two\n", "\n", "Three\n", "Four"])
    ]
    text = json.dumps({"cells": cells}, indent=1)
    line_of = author_lines(Source("a.ipynb", text))
    found = [text.split("\n")[line_of(line) - 1].strip(' ",n\\') for line in (10002, 20002, 20004)]
    assert found == ["One", "Two", "Three"]
    assert line_of(7) is None
