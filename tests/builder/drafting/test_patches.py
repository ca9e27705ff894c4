import pytest
from hypothesis import given
from hypothesis import strategies as st

from builder.core.errors import InputError
from builder.core.limits import Limits
from builder.drafting.checks import check_picture, checked_draft_path
from builder.drafting.diff_view import read_diff
from builder.drafting.line_endings import editor_text, saved_like
from builder.drafting.merging import Conflict, rebase
from builder.drafting.patch import ChangedFile, make_patch
from tests.support.drafts import applied
from tests.support.repos import PIXEL

LINES = st.lists(
    st.tuples(st.sampled_from(["a", "中", "𠮷\u2028", "\f"]), st.sampled_from(["\n", "\r\n", "\r"]))
)
TEN = b"".join(b"line %d\n" % number for number in range(10))
FILES = [
    ChangedFile("docs/crlf.rst", "\ufeff一\r\n二\r\n".encode(), "\ufeff一\r\n贰\r\n".encode()),
    ChangedFile("docs/中文 名.md", "没有换行".encode(), "仍然没有".encode()),
    ChangedFile('docs/"quoted".md', None, b"-- a/b\n++ c\n"),
    ChangedFile("docs/empty.md", None, b""),
    ChangedFile("docs/gbk.md", "旧的".encode("gbk"), None),
    ChangedFile("docs/old.rst", TEN, None),
    ChangedFile("docs/新/new.rst", None, TEN + b"more\n", moved_from="docs/old.rst"),
    ChangedFile("docs/dot.png", None, PIXEL),
]


@given(st.sampled_from(["", "\ufeff"]), LINES, st.sampled_from(["", "end"]))
def test_a_file_that_passes_through_the_editor_unchanged_keeps_every_byte(mark, lines, unended):
    raw = mark + "".join(map("".join, lines)) + unended
    assert saved_like(raw, editor_text(raw)) == raw


@pytest.mark.parametrize("typed", ["a\nnew\nb\nc\nd", "\ufeffa\r\nnew\r\nb\r\nc\r\nd"])
def test_untouched_lines_keep_their_own_endings_and_a_new_one_takes_the_usual(typed):
    assert saved_like("\ufeffa\r\nb\nc\r\nd", typed) == "\ufeffa\r\nnew\r\nb\nc\r\nd"
    assert saved_like("", typed) == "a\nnew\nb\nc\nd"


def test_git_applies_a_patch_of_every_kind_of_file(tmp_path):
    before, patch = {file.path: file.before for file in FILES if file.before is not None}, make_patch(FILES)
    assert applied(tmp_path, before, patch) == {
        file.path: file.after for file in FILES if file.after is not None
    }
    assert b"rename from docs/old.rst" in patch


def test_the_diff_to_read_names_each_file_and_numbers_its_lines():
    diffs = {each.path: each for each in read_diff(make_patch(FILES, binary=False).decode(errors="replace"))}
    assert diffs.keys() == {file.path for file in FILES} - {"docs/old.rst"}
    assert (diffs["docs/新/new.rst"].moved_from, diffs["docs/dot.png"].kind) == ("docs/old.rst", "added")
    shown = [(line.kind, line.before, line.after, line.text) for line in diffs["docs/crlf.rst"].lines]
    assert shown[1:] == [("removed", 2, None, "二"), ("added", None, 2, "贰")]


def test_edits_to_different_lines_merge_even_if_the_base_changed_its_line_endings():
    mine, theirs = TEN.replace(b"line 1", b"mine"), TEN.replace(b"line 8", b"theirs").replace(b"\n", b"\r\n")
    result = rebase([ChangedFile("a.md", TEN, mine)], {"a.md": theirs}.get, {})
    assert (result.contents, result.conflicts) == ({"a.md": theirs.replace(b"line 1", b"mine")}, {})


@pytest.mark.parametrize(
    ("file", "theirs", "kept", "conflict"),
    [
        (
            ChangedFile("a.md", b"a\n", b"b\n"),
            b"c\n",
            b"<<<<<<< draft\nb\n=======\nc\n>>>>>>> base\n",
            "lines",
        ),
        (ChangedFile("a.md", b"a\n", b"b\n"), b"b\n", b"b\n", None),
        (ChangedFile("a.md", b"a\n", b"b\n"), None, b"b\n", Conflict.DELETED_IN_BASE),
        (ChangedFile("a.md", b"a\n", None), b"c\n", None, Conflict.DELETED_IN_DRAFT),
        (ChangedFile("a.md", b"a\n", b"b\n"), b"\xff\n", b"b\n", Conflict.WHOLE_FILE),
        (ChangedFile("a.png", PIXEL, PIXEL + b"1"), PIXEL + b"2", PIXEL + b"1", Conflict.WHOLE_FILE),
    ],
)
def test_what_does_not_merge_is_reported_and_the_drafts_side_is_kept(file, theirs, kept, conflict):
    result = rebase([file], {file.path: theirs}.get, {})
    assert (result.contents, result.conflicts.get(file.path)) == ({file.path: kept}, conflict)


def test_an_edit_follows_a_rename_made_on_either_side():
    mine, theirs = TEN.replace(b"line 1", b"mine"), TEN.replace(b"line 8", b"theirs")
    both = theirs.replace(b"line 1", b"mine")
    assert rebase([ChangedFile("a.md", TEN, mine)], {"b.md": theirs}.get, {"a.md": "b.md"}).contents == {
        "b.md": both
    }
    moved = [ChangedFile("a.md", TEN, None), ChangedFile("c.md", None, mine, moved_from="a.md")]
    result = rebase(moved, {"a.md": theirs}.get, {})
    assert (result.contents, result.renames) == ({"a.md": None, "c.md": both}, {"c.md": "a.md"})


@pytest.mark.parametrize(
    "path",
    [
        "README.md",
        "docs/../a.md",
        "/docs/a.md",
        "docs/.git/a.md",
        "docs/GIT~1/a.md",
        "docs/conf.py",
        "docs/a\n.md",
        "",
        f"docs/{'长' * 90}.md",
    ],
)
def test_a_path_outside_the_root_or_of_no_page_or_picture_is_refused(path):
    with pytest.raises(InputError, match=r"path|root|none of these"):
        checked_draft_path(path, ["docs/"])


def test_a_picture_must_be_what_its_name_says_and_small_enough():
    check_picture("a.PNG", PIXEL, Limits())
    check_picture("a.svg", b'\xef\xbb\xbf<svg xmlns="http://www.w3.org/2000/svg"/>', Limits())
    for path, data in [("a.jpg", PIXEL), ("a.svg", b"<html/>"), ("a.svg", b""), ("a.exe", PIXEL)]:
        with pytest.raises(InputError, match="picture"):
            check_picture(path, data, Limits())
    with pytest.raises(InputError, match="over the limit"):
        check_picture("a.png", PIXEL, Limits(picture_bytes=10))
