import base64
import json

import pytest

from tests.support.repos import PIXEL
from tests.support.sites import parsed

PNG = base64.b64encode(PIXEL).decode()
SVG = '<svg xmlns="http://www.w3.org/2000/svg">\n\n<circle r="9"/></svg>'
SVG_URL = "data:image/svg+xml;base64," + base64.b64encode(SVG.encode()).decode()
LAST = {"cell_type": "markdown", "source": "结尾"}


@pytest.fixture
def page_with(render):
    def page(*cells):
        outcome = render(json.dumps({"cells": [*cells, LAST]}, indent=1), "docs/guides/book_cn.ipynb")
        assert (outcome.failure, outcome.warnings) == (None, ())
        body = parsed(outcome.html)
        assert (body[-1].tag, body[-1].text) == ("p", "结尾")
        return body

    return page


def showing(data, source="x"):
    return {"cell_type": "code", "source": source, "outputs": [{"output_type": "display_data", "data": data}]}


def test_each_kind_of_output_is_shown(page_with):
    table = ["<style scoped>\n td {}\n</style>\n", "<div><table>\n\n", "    <tr><td>```</td><td>格"]
    body = page_with(
        showing({"text/html": table, "text/plain": "plain"}),
        showing({"image/svg+xml": SVG.splitlines(keepends=True), "text/plain": "plain"}, source=""),
        showing({"text/markdown": "**粗**\n\n```\n未闭合", "text/plain": "plain"}),
        showing({"text/latex": "$\\displaystyle x^2$", "text/plain": "plain"}),
        showing({"application/json": {"键": 1}, "text/plain": "plain"}),
    )
    assert [cell.text.strip() for cell in body.iter("td")] == ["```", "格"]
    assert body.find(".//img").get("src") == SVG_URL
    assert body.findtext(".//strong") == "粗"
    assert "x^2" in body.find_class("math")[0].text_content()
    assert '"键": 1' in body.text_content()
    assert "plain" not in body.text_content()
    assert not body.find_class("not-drawn")


def test_what_needs_a_script_or_is_raw_leaves_a_placeholder(page_with):
    body = page_with(
        showing({"text/html": "<script>plot(1)</script>"}),
        showing({"application/vnd.jupyter.widget-view+json": {"model_id": "m7"}, "text/plain": "Slider()"}),
        {"cell_type": "raw", "source": ["\\newpage\n", "\n", "<b>"]},
    )
    script, widget, raw = (each.text_content() for each in body.find_class("not-drawn"))
    assert (script, raw) == ("<script>plot(1)</script>", "\\newpage\n\n<b>")
    assert "m7" in widget
    assert "Slider()" in body.text_content()


def test_attachments_are_found_however_their_names_are_written(page_with):
    pictures = {"a": {"image/svg+xml": SVG_URL.partition(",")[2]}, "a 图 (1).png": {"image/png": PNG}}
    source = '![](attachment:a) ![](attachment:a%20图%20(1).png "题") <img src="attachment:a 图 (1).png">'
    body = page_with({"cell_type": "markdown", "source": source, "attachments": pictures})
    assert [each.get("src") for each in body.iter("img")] == [SVG_URL, *[f"data:image/png;base64,{PNG}"] * 2]
