"""Grouping a large change's pages by their source diffs."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from builder.compare.edit_groups import group_pages
from builder.compare.edit_kinds import edits_of
from builder.pipeline import group_changes
from builder.profiles import load_profile
from builder.site.site import Site
from builder.sources import Repository, overlay_changes
from tests.support.sites import encoded, site_with

NAMES = ["abs", "add", "cos", "sin", "tan"]


def page(name, label=None, text="Works on 2 tensors, as in Pytorch."):
    return f".. _{label or f'old_{name}_label'}:\n\n{name}\n======\n\n{text}\n"


def path(name):
    return f"docs/api/math/{name}_en.rst"


def grouped(after, before=None, renames=None):
    base = site_with({path(name): page(name) for name in NAMES} | (before or {}))
    site = base.overlaid(encoded(after))
    files = {each: site.snapshot.files.get(each) for each in after}
    return group_changes(site, base, overlay_changes(base.snapshot.files, files, renames or {}))


def shape(grouping):
    return [each.path for each in grouping.exceptions], [sorted(each.paths) for each in grouping.groups]


RELABELLED = {path(name): page(name, f"api_math_{name}") for name in NAMES}


@pytest.mark.parametrize(
    "edit",
    [
        lambda name: page(name, f"api_math_{name}"),
        lambda name: page(name).replace("Pytorch", "PyTorch"),
        lambda name: page(name).replace("\n", "\r\n"),
        lambda name: page(name).replace("======", "=" * (7 + NAMES.index(name))),
        lambda name: page(name) + f"\n.. autofunction:: math.{name}\n",
        lambda name: None,
    ],
)
def test_pages_with_one_kind_of_edit_are_one_group_with_one_example(edit):
    grouping = grouped({path(name): edit(name) for name in NAMES})
    assert shape(grouping) == ([], [list(map(path, NAMES))])
    assert grouping.groups[0].examples == 1


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("2 tensors", "3 tensors"),
        ("tensors,", "tensors"),
        ("Works", " Works"),
        ("======\n\n", "======\n"),
        ("Pytorch.\n", "Pytorch.\n\nDeprecated.\n"),
        ("api_math_cos", "api_math_sin"),
        ("api_math_cos", "api_math_Cos"),
        ("api_math_cos", "api_cos"),
        ("api_math_cos", "api_math_cos_"),
        ("_api_math_cos:", "_api_math_cos::"),
        (".. _api", ".. api"),
        ("\n", "\r\n"),
        (".. _api", "\ufeff.. _api"),
    ],
)
def test_a_stray_edit_makes_its_page_an_exception(old, new):
    stray = path("cos")
    grouping = grouped(RELABELLED | {stray: RELABELLED[stray].replace(old, new)})
    assert shape(grouping) == ([stray], [sorted(RELABELLED.keys() - {stray})])
    assert grouping.exceptions[0].samples


@pytest.mark.parametrize(
    ("text", "damaged"),
    [
        ("- Pytorch is one.", "-PyTorch is one."),
        (".. note::\n\n    Pytorch is one.", ".. note::\n\nPyTorch is one."),
        ("::\n\n    if x:\n        Pytorch.run(x)", "::\n\n    if x:\n    PyTorch.run(x)"),
        ("See Pytorch ``run``.", "See PyTorch``run``."),
    ],
)
def test_space_that_is_lost_beside_the_usual_edit_makes_an_exception(text, damaged):
    before = {path(name): page(name, text=text) for name in NAMES}
    after = {each: text.replace("Pytorch", "PyTorch") for each, text in before.items()}
    after[path("cos")] = page("cos", text=damaged)
    assert shape(grouped(after, before)) == ([path("cos")], [sorted(before.keys() - {path("cos")})])


def example(name, indent="    "):
    lines = [f"x = {len(name) * name}", f"y = {name}(x)", f"print({name})"]
    return ".. code-block:: python\n\n" + "".join(f"{indent}{line}\n" for line in lines)


RETURNS = "\nReturns\n-------\n\nA tensor.\n"


@pytest.mark.parametrize(
    ("usual", "stray"),
    [
        (lambda name: f"COPY-FROM: math.{name}\n{RETURNS}", "COPY-FROM: math.cos\n"),
        (lambda name: f"COPY-FROM: math.{name}\n{RETURNS}", f"  COPY-FROM: math.cos\n{RETURNS}"),
        (lambda name: example(name, "   ") + RETURNS, example("cos", "  ") + RETURNS),
        (
            lambda name: example(name).replace("python\n", "python\n    :linenos:\n") + RETURNS,
            example("cos").replace("python\n", "python\n:linenos:\n") + RETURNS,
        ),
    ],
    ids=["a section goes with the example", "an indented macro", "another indentation", "a stray option"],
)
def test_the_usual_edit_that_takes_more_or_is_indented_otherwise_is_an_exception(usual, stray):
    before = {path(name): page(name) + "\n" + example(name) + RETURNS for name in NAMES}
    after = {path(name): page(name) + "\n" + (stray if name == "cos" else usual(name)) for name in NAMES}
    assert shape(grouped(after, before)) == ([path("cos")], [sorted(before.keys() - {path("cos")})])


def test_references_that_follow_a_renaming_are_a_group_and_one_that_goes_astray_is_not():
    def guide(label):
        return f"Guide\n=====\n\nSee :ref:`{label}`.\n"

    before = {f"docs/guide{NAMES.index(name)}_en.rst": guide(f"old_{name}_label") for name in NAMES}
    after = {f"docs/guide{NAMES.index(name)}_en.rst": guide(f"api_math_{name}") for name in NAMES}
    after["docs/guide4_en.rst"] = guide("api_math_cos")
    exceptions, groups = shape(grouped(RELABELLED | after, before))
    assert exceptions == ["docs/guide4_en.rst"]
    assert list(map(len, groups)) == [4, 5]


def test_a_stray_edit_comes_before_new_and_unreadable_pages_and_moved_pages_are_a_group():
    moves = {path(name).replace("/math/", "/maths/"): path(name) for name in NAMES}
    after = {new: page(name) for name, new in zip(NAMES, moves, strict=True)} | dict.fromkeys(moves.values())
    stray = "docs/api/maths/tan_en.rst"
    after |= {
        stray: page("tan").replace("2", "3"),
        "docs/a_en.rst": "New\n===\n",
        "docs/index_en.rst": b"\xff",
    }
    assert shape(grouped(after, renames=moves)) == (
        [stray, "docs/a_en.rst", "docs/index_en.rst"],
        [sorted(moves.keys() - {stray})],
    )


_TEXTS = st.lists(
    st.sampled_from(["a", "b", "p", " ", "\n", "\n\n", "，", "中", "_", "====="]), max_size=8
).map("".join)


@given(st.lists(st.tuples(_TEXTS, _TEXTS), max_size=12))
def test_every_difference_is_an_edit_and_every_page_is_listed_once(pairs):
    pages = {f"{at}/p": list(edits_of(old, new, f"{at}/p")) for at, (old, new) in enumerate(pairs)}
    assert [bool(edits) for edits in pages.values()] == [old != new for old, new in pairs]
    exceptions, groups = shape(group_pages(pages))
    assert sorted(exceptions + [each for group in groups for each in group]) == sorted(pages)


def test_a_pull_request_of_a_thousand_pages_is_a_few_dozen_to_read(corpus):
    repository = Repository(corpus)
    head = repository.commit("refs/pull/6171/head")
    base = repository.merge_base(head, "develop")
    site, earlier = (Site(repository.snapshot(each), load_profile("paddle")) for each in (head, base))
    planted = site.source("docs/api/paddle/nn/AdaptiveAvgPool1D_cn.rst")
    stray, text = planted.path, planted.text.replace("平均", "最大", 1)
    site = Site(site.snapshot.overlaid({stray: text.encode()}), site.profile)
    grouping = group_changes(site, earlier, repository.changes(base, head))
    repository.close()
    assert len(grouping.exceptions) + sum(each.examples for each in grouping.groups) <= 40
    assert stray in [each.path for each in grouping.exceptions[:15]]


@pytest.mark.parametrize("tidied", [str.lstrip, lambda text: text.replace("\n\n\n", "\n\n")])
def test_losing_the_only_blank_line_is_not_like_losing_a_spare_one(tidied):
    before = {path(name): "\n" + page(name, text="One.\n\nTwo.\n\n\nThree.") for name in NAMES}
    after = {each: tidied(text) for each, text in before.items()}
    after[path("sin")] = before[path("sin")].replace("One.\n\n", "One.\n")
    assert shape(grouped(after, before))[0] == [path("sin")]


@pytest.mark.parametrize(
    ("before", "after", "stray"),
    [
        ("Needs 2.5.\n\nLoss is 2.5.\n", "Needs 2.6.\n\nLoss is 2.5.\n", "Needs 2.6.\n\nLoss is 2.6.\n"),
        ("The title\n=========\n", "The new title\n=============\n", "The new title\n====\n"),
    ],
)
def test_the_usual_edit_in_one_place_more_or_the_other_way_round_is_an_exception(before, after, stray):
    pages = {str(at): list(edits_of(before, after, "a")) for at in range(12)}
    grouping = group_pages(pages | {"odd": list(edits_of(before, stray, "a"))})
    assert shape(grouping) == (["odd"], [sorted(pages)])


@pytest.mark.parametrize(
    ("usual", "stray"),
    [
        ("Ends.\n\nSee too.\n\nReturns\n=======", "Ends.\n\nSee too.\nReturns\n======="),
        ("Ends.\n\nSee too.\n\nReturns\n=======", "Ends.\nSee too.\n\nReturns\n======="),
        ("Ends.\n\nReturns it\n=======", "Ends it.\n\nReturns\n======="),
    ],
)
def test_the_usual_edit_with_no_blank_line_or_in_another_place_is_an_exception(usual, stray):
    before = "Ends.\n\nReturns\n======="
    pages = {str(at): list(edits_of(before, usual, "a")) for at in range(12)}
    grouping = group_pages(pages | {"odd": list(edits_of(before, stray, "a"))})
    assert shape(grouping) == (["odd"], [sorted(pages)])
