from hypothesis import given
from hypothesis import strategies as st

from builder.engines.links import Addresses, place
from builder.engines.sanitise import sanitise_page
from builder.site.pages import page_at
from tests.support.sites import links, parsed, site_with

LIVE = "https://www.paddlepaddle.org.cn/documentation/docs"
SITE = site_with()


def placed(html, **options):
    addresses = Addresses(lambda page: f"/site/{page}", lambda path: f"/files/{path}", **options)
    return place(html, SITE, page_at(SITE, "docs/guides/start_cn.md"), addresses)


def target(href):
    return links(placed(f'<a href="{href}">x</a>'))[0][1]


def test_a_link_to_the_live_site_stays_in_the_preview_when_the_page_is_there():
    assert (
        target(f"{LIVE}/zh/develop/api/paddle/twice_cn.html#twice")
        == "/site/zh/api/paddle/twice_cn.html#twice"
    )
    assert target(f"{LIVE}/en/api/paddle/twice_en.html?from=x") == "/site/en/api/paddle/twice_en.html"
    for kept in (f"{LIVE}/zh/api/paddle/gone_cn.html", f"{LIVE}/zh/1.8/guides/start_cn.html"):
        assert target(kept) == kept


def test_relative_links_lead_to_pages_and_files():
    assert target("../index_cn.html") == "/site/zh/index_cn.html"
    assert target("shapes_en.rst") == "/site/en/guides/shapes_en.html"
    assert target("dot.png") == "/files/docs/guides/dot.png"
    assert target("#top") == "#top"
    assert target("../../../../../admin/") == "/site/admin"


def test_pictures_come_from_the_snapshot_or_are_not_loaded():
    own = "https://raw.githubusercontent.com/PaddlePaddle/docs/develop/docs/guides/dot.png"
    sources = ["dot.png", "/guides/dot.png", own, "../../../etc/x.png", "https://example.org/x.png"]
    html = "".join(f'<img src="{source}">' for source in sources)
    page = parsed(placed(html))
    assert page.xpath("//img/@src") == ["/files/docs/guides/dot.png"] * 3
    assert page.xpath("//*[@title]/@class") == ["missing-picture", "remote-picture"]
    assert parsed(placed(html, remote_pictures=True)).xpath("//img/@src")[-1] == sources[-1]


def test_a_line_break_between_chinese_characters_shows_no_gap_and_changes_no_text():
    page = parsed(placed("<p>分成\n两行 <b>x</b>，又\n一行 and\nmore</p>"))
    assert page.text_content() == "分成\n两行 x，又\n一行 and\nmore"
    assert len(page.find_class("soft-break")) == 2


def test_a_control_character_is_shown_as_its_picture():
    html = placed(sanitise_page('<p>分成\n两行\x1b[0m&#8;<a href="https://a.test/\x01">x</a></p>'))
    assert parsed(html).text_content() == "分成\n两行␛[0m␈x"


FRAGMENTS = [
    "<a href='",
    "<img src='",
    "javascript:",
    "'>",
    "<script>",
    "</p>",
    "<svg>",
    "<!--",
    " onload=x ",
    "<p>中\n文",
    "\x1b",
    "&#8;",
    "\uffff",
]


@given(st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=8), max_size=20).map("".join))
def test_any_text_is_placed_without_a_crash_or_a_script(html):
    placed_html = placed(sanitise_page(html))
    page = parsed("".join(character for character in placed_html if character.isprintable()) or "-")
    assert not page.xpath("//script | //svg | //@onload | //@href[starts-with(., 'javascript:')]")
