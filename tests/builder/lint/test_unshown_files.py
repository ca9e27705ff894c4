"""Files that are in the repository but do not show."""

import pytest
from click.testing import CliRunner

from builder.compare.page_diff import diff
from builder.core.errors import InputError
from builder.core.limits import Limits
from builder.engines.links import Addresses, place
from builder.lint import lint_change, lint_page
from builder.pipeline.local_files import LocalFiles
from builder.site.pages import page_at
from builder.site.site import Site
from builder.sources.changes import Change, ChangeKind
from tests.support.repos import PIXEL
from tests.support.sites import parsed, site_with
from webapp.cli import main

POINTER = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\nsize 9\n"


def findings(site, path):
    return [
        (each.rule, each.line, each.message.en)
        for each in lint_page(page_at(site, path), site.profile, site.ask)
    ]


def test_both_files_of_one_address_are_told_which_of_them_sphinx_shows():
    site = site_with({"docs/a_cn.md": "# 甲\n", "docs/a_cn.rst": "乙\n==\n"})
    assert site.index("zh").documents["a_cn"] == "docs/a_cn.md"
    [(_, _, hides)], [(_, _, hidden)] = (findings(site, f"docs/a_cn.{suffix}") for suffix in ("md", "rst"))
    assert "hides a_cn.rst" in hides
    assert "its address shows a_cn.md" in hidden


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("docs/a_cn.rst", "甲\n==\n\n.. figure:: /img/a.png\n"),
        ("docs/a_cn.rst", "甲\n==\n\n.. image:: img/a.*\n"),
        ("docs/a_cn.rst", "甲\n==\n\n:download:`img/a.png`\n"),
        ("docs/a_cn.md", "# 甲\n\n\n![](img/a.png)\n"),
        ("docs/a_cn.md", '# 甲\n\n\n<img src="img/a.png?raw=true">\n'),
    ],
)
@pytest.mark.parametrize(
    ("content", "cause"),
    [(POINTER, "Git LFS"), (PIXEL * 100, "over the limit"), (PIXEL, None)],
    ids=["lfs", "large", "sound"],
)
def test_a_file_that_cannot_be_served_is_reported_where_it_is_used(path, text, content, cause):
    roomy = site_with({path: text, "docs/img/a.png": content})
    found = findings(Site(roomy.snapshot, roomy.profile, limits=Limits(picture_bytes=2000)), path)
    assert [(rule, line, cause in said) for rule, line, said in found] == [("unusable-file", 4, True)] * bool(
        cause
    )


def test_such_a_picture_is_not_called_missing_and_replacing_it_is_a_change():
    def shown(content):
        site = site_with({"docs/guides/dot.png": content})
        return place(
            '<img src="dot.png">', site, page_at(site, "docs/guides/shapes_cn.rst"), Addresses(str, str)
        )

    assert parsed(shown(POINTER))[0].get("class") == "unshown-picture"
    assert diff(shown(POINTER), shown(POINTER.replace("9", "8"))).changes == 1


@pytest.mark.parametrize("name", ["a_cn.MD", "a_cn.RST", "a_cn.Ipynb", "a_cn.markdown"])
def test_a_change_to_a_file_whose_suffix_sphinx_does_not_read_is_reported_on_its_edit(name):
    path = f"docs/{name}"
    base, site = site_with({path: "甲\n\n乙\n"}), site_with({path: "甲\n\n丙\n"})
    for before, change, line in (
        (base, Change(path, ChangeKind.MODIFIED, path), 3),
        (site_with(), Change(path, ChangeKind.ADDED, None), 1),
    ):
        assert [(each.rule, each.line) for each in lint_change(site, before, [change])] == [
            ("unread-suffix", line)
        ]


@pytest.mark.parametrize("arguments", [["docs/a_cn.MD"], ["--fix"]])
def test_the_command_reports_such_a_name_too(tmp_path, monkeypatch, arguments):
    (tmp_path / "docs").mkdir()
    files = {"docs/index_cn.md": "# 首页\n", "docs/a_cn.MD": "使用Paddle\n", "NOTES.MD": "x\n"}
    for path, text in files.items():
        (tmp_path / path).write_text(text)
    monkeypatch.chdir(tmp_path)
    result = CliRunner().invoke(main, ["lint", "--repo", ".", *arguments], catch_exceptions=False)
    assert (result.exit_code, result.output.count("Rename it to")) == (1, 1)
    assert (tmp_path / "docs/a_cn.MD").read_text() == files["docs/a_cn.MD"]


def test_a_lone_file_with_such_a_name_is_told_its_right_one(tmp_path):
    (tmp_path / "a.RST").write_text("x\n")
    with pytest.raises(InputError, match=r"Rename it to a\.rst"):
        LocalFiles(site_with(), None, on_disk=True).pages([str(tmp_path / "a.RST")])
