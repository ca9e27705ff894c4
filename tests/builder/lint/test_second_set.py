"""Small inputs of which --fix once harmed some, and lint misjudged the others."""

import pytest


@pytest.fixture
def case(faults):
    def read(number, page=None, suffix="_cn"):
        """The text and path of a case's page, and the case's other files."""
        [found] = (faults / "second-set").glob(f"{number}-*")
        if found.is_file():
            return found.read_text("utf-8"), f"docs/page{suffix}{found.suffix}", {}
        files = {f"docs/{file.name}": file.read_text("utf-8") for file in (found / "docs").iterdir()}
        return files[f"docs/{page}"], f"docs/{page}", files

    return read


@pytest.mark.parametrize(
    "arguments",
    [(35,), (55,), (69,), (71, "terms_cn.rst"), (83,), *((number, None, "_en") for number in (74, 96, 98))],
    ids=lambda arguments: str(arguments[0]),
)
def test_fixing_changes_no_name_ordinal_comment_or_sentence(case, fix, arguments):
    text, path, files = case(*arguments)
    assert fix(text, path, files) == text.replace("文档.md 。", "文档.md。")


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ((39,), []),
        ((42, "local_cn.rst"), [(6, "error")]),
        ((42, "use_cn.rst"), [(6, "error")]),
        ((55,), [(3, "hint"), (5, "hint")]),
        ((56, "a_cn.rst"), []),
        ((56, "b_cn.rst"), []),
        ((58,), [(4, "error")]),
        ((69,), []),
        ((74,), []),
        ((74, None, "_en"), []),
        ((89,), [(2, "hint")]),
        ((96, None, "_en"), [(4, "hint")]),
        ((97, None, "_en"), []),
        ((98, None, "_en"), []),
    ],
    ids=str,
)
def test_findings(case, check, arguments, expected):
    assert [(each.line, each.severity) for each in check(*case(*arguments)).findings] == expected
