"""The workspace never calls a page the same when its source is not."""

import pytest

from tests.support.repos import SMALL_SITE

PAGE = "docs/guides/shapes_cn.rst"


@pytest.mark.parametrize(
    ("added", "shown"), [(".. odd:: 内容\n", 'data-changed="added"'), (".. 注释\n", "The source differs")]
)
def test_an_edit_that_is_not_drawn_is_shown_or_told(server, docs, added, shown):
    preview = server.preview(docs.pull({PAGE: f"{SMALL_SITE[PAGE]}\n{added}"}))
    html = server.http.get(preview["url"], params={"view": "changes"}).text
    assert shown in html
    assert "is the same in both" not in html


def test_the_api_says_which_format_a_paste_was_read_as_and_whether_it_guessed(server):
    text = "安装\n====\n\n见 [甲](https://docs.invalid/a) 和 [乙](https://docs.invalid/b)。\n"
    guessed, chosen = server.render(text), server.render(text, format="md")
    assert (guessed["format"], guessed["format_guessed"], bool(guessed["findings"])) == ("rst", True, True)
    assert (chosen["format"], chosen["format_guessed"]) == ("md", False)
