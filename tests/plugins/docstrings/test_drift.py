import pytest

from builder.core.findings import Severity
from builder.core.pages import PageInput
from builder.lint import lint_change, lint_page
from builder.pipeline.drift import DriftStatus, site_drift
from builder.pipeline.pipeline import Pipeline
from builder.profiles import load_profile
from builder.site.api_source import NO_API_SOURCE
from builder.site.site import Site
from builder.sources.changes import Change, ChangeKind
from builder.sources.git import Repository
from builder.sources.snapshot import Snapshot
from tests.support.profiles import SITE_PROFILE

CODE = '''
def fold(x, stride=2, eps=1.0 / 8.0, shape=(1, 2), mode=DEFAULT):
    r"""Folds rows of any
    shape :math:`[N, M]`.

    .. math::
        Out = \\sqrt{\\sum_j X_j + 0.5}

    Args:
        x (Tensor): The input, fp16 or float32.
            Note: it is not changed.
        stride (int, optional): Rows in a group.
          eps (float, optional): Added to each sum.
        shape, mode: Passed on.

    Returns:
        Tensor, a row for each group.

    Examples:
        .. code-block:: python

            >>> paddle.fold(paddle.ones([2]))
            Tensor(place=core.Place(cpu))
    """

class Folder:
    """Folds.

    Shape:
        - input: any.

    Examples:
        .. code-block:: python

            >>> paddle.Folder()
    """
    def __init__(self, **options): ...
    def step(self, count=1):
        """Steps.

        :param int count: How many times.
        """
    def reset(self):
        """Resets."""
'''
PATH = "docs/api/paddle/fold_cn.rst"
PAGE = r""".. py:function:: paddle.fold(x, stride=2, eps=0.125, shape=[1, 2], mode='edge')

.. math::
    y = \sqrt{0.50 + \sum_{k} x_k}

参数
::::

- **x** (Tensor) - 输入，数据类型为 float32、float16。
- **stride** (int，可选) - 每组的行数。
- **eps** (float，可选) - 加到和上。
- **shape** (list，可选) - 形状。
- **mode** (str，可选) - 模式。

返回
::::

每组一行。

代码示例
::::::::

.. code-block:: python

    paddle.fold(paddle.ones([2]))  # 见 np.fold()
"""
CLASS_PAGE = """.. py:class:: paddle.Folder(size)

方法
::::

step(count=1)
'''''''''''''

**参数**

- **count** (int) - 次数。

reset()
'''''''

重置。

形状
::::

任意。

代码示例
::::::::

COPY-FROM: paddle.Folder
"""


def site_of(files, api=NO_API_SOURCE, profile=SITE_PROFILE):
    encoded = {path: text.encode() if isinstance(text, str) else text for path, text in files.items()}
    return Site(Snapshot().overlaid(encoded), load_profile(profile), api)


def findings_on(site, path):
    page = PageInput(site.source(path), "zh", site.layout.folder("zh"))
    return lint_page(page, site.profile, site.ask)


def drift(site, path):
    return [each for each in findings_on(site, path) if each.rule.startswith("drift-")]


@pytest.fixture
def api(source_of):
    return source_of({"paddle/__init__.py": CODE})


@pytest.mark.parametrize(
    "text",
    [
        PAGE,
        "\ufeff" + PAGE.replace("\n", "\r\n").replace("    ", "\t"),
        PAGE.partition("\n")[0] + "\n\n请参考 :ref:`cn_api_paddle_unfold`。\n",
        pytest.param(CLASS_PAGE, marks=pytest.mark.paddle),
        PAGE.replace("数据类型为 float32、float16", "默认为 float32"),
        PAGE.replace("float32、float16", "FP32 或 ``float16``"),
    ],
    ids=["function", "windows", "pointer", "class", "default", "spelling"],
)
def test_pages_that_differ_only_in_style_do_not_drift(api, text):
    assert drift(site_of({PATH: text}, api), PATH) == []


@pytest.mark.parametrize(
    ("page", "old", "new", "rule", "line", "words"),
    [
        (PAGE, "stride=2, eps=0.125", "eps=0.125, stride=2", "signature", 1, "eps, stride in another order"),
        (PAGE, "stride=2", "step=2", "signature", 1, "lacks stride; it has step"),
        (PAGE, "stride=2", "stride=3", "default", 1, "stride is 3 here and 2 in English"),
        (PAGE, "stride=2", "stride", "default", 1, "stride is absent here"),
        (PAGE, "- **stride** (int，可选) - 每组的行数。\n", "", "parameter", 1, "English describes stride"),
        (PAGE, "**stride**", "**strde**", "parameter", 10, "no parameter strde, but describes stride"),
        (PAGE, "、float16", "、int8", "dtypes", 9, "only the English has float16; only the Chinese has int8"),
        (PAGE, r"\sum", r"\max", "formula", 4, "only the English has sum; only the Chinese has max"),
        (PAGE, ".. math::", ".. note::", "formula", 1, "Only the English has a formula"),
        (PAGE, "paddle.ones", "paddle.zeros", "example", 23, "only the Chinese has zeros"),
        (PAGE, PAGE[PAGE.index(".. code-block") :], "", "example", 20, "0 here, 1 in English"),
        (PAGE, "返回\n::::\n\n每组一行。\n", "", "section", 1, "what is returned"),
        pytest.param(
            CLASS_PAGE, "count=1", "count=2", "default", 6, "count is 2 here", marks=pytest.mark.paddle
        ),
        pytest.param(
            CLASS_PAGE,
            "reset()\n'''''''\n",
            "",
            "section",
            1,
            "Only the English describes reset",
            marks=pytest.mark.paddle,
        ),
        pytest.param(
            CLASS_PAGE,
            "重置。",
            "halt()\n'''''''",
            "section",
            16,
            "The English has no halt",
            marks=pytest.mark.paddle,
        ),
    ],
    ids=lambda value: str(value)[:12],
)
def test_one_difference_gives_one_finding(api, page, old, new, rule, line, words):
    [finding] = drift(site_of({PATH: page.replace(old, new)}, api), PATH)
    assert (finding.rule, finding.line) == (f"drift-{rule}", line)
    assert words in finding.message.en and api.origin in finding.message.say("zh")


@pytest.mark.paddle
def test_a_misspelt_parameter_is_not_also_reported_against_the_pages_own_signature(api):
    page = PAGE.replace("**stride**", "**strde**")
    assert "parameter-mismatch" in [each.rule for each in findings_on(site_of({PATH: page}), PATH)]
    assert "parameter-mismatch" not in [each.rule for each in findings_on(site_of({PATH: page}, api), PATH)]


def test_data_types_may_go_by_their_names_in_c(source_of):
    api = source_of({"paddle/__init__.py": CODE.replace("fp16 or float32", "float, double or int64_t")})
    page = PAGE.replace("float32、float16", "float32、float64、int64")
    assert drift(site_of({PATH: page}, api), PATH) == []


@pytest.mark.paddle
def test_a_methods_sections_stay_its_own_when_they_are_underlined_like_the_classs(api):
    page = CLASS_PAGE.replace("**参数**", "参数\n::::").replace("方法\n", "参数\n::::\n\n无。\n\n方法\n")
    assert drift(site_of({PATH: page}, api), PATH) == []


def test_a_gap_in_the_english_is_only_a_hint(source_of):
    api = source_of({"paddle/__init__.py": CODE.replace("shape, mode:", "shape:")})
    [finding] = drift(site_of({PATH: PAGE}, api), PATH)
    assert finding.severity is Severity.HINT and "does not describe mode" in finding.message.en


def test_with_no_english_the_page_is_reported_once_as_not_checked(api):
    sites = {
        "No API source": site_of({PATH: PAGE}),
        "paddle.bend is not in": site_of({PATH: PAGE.replace("paddle.fold", "paddle.bend")}, api),
        "not UTF-8": site_of({PATH: PAGE, PATH.replace("_cn", "_en"): b"\xff"}, api),
    }
    for cause, site in sites.items():
        [finding] = drift(site, PATH)
        assert (finding.rule, finding.severity) == ("drift-unchecked", Severity.HINT)
        assert cause in finding.message.en


@pytest.mark.parametrize(
    ("profile", "chinese", "english"),
    [
        (SITE_PROFILE, "docs/api/demo/fold_rows_cn.rst", "docs/api/demo/fold_rows_en.rst"),
        (SITE_PROFILE, "docs/fold_rows.rst", "docs/fold_rows_en.rst"),
        ("sphinx", "docs/zh/fold_rows.rst", "docs/en/fold_rows.rst"),
    ],
)
def test_a_parameter_that_only_the_english_twin_has_is_named(faults, profile, chinese, english):
    files = {
        chinese: (faults / "23-en-zh-parameter-drift.rst").read_bytes(),
        english: (faults / "companions/23-en.rst").read_bytes(),
    }
    [finding] = drift(site_of(files, profile=profile), chinese)
    assert (finding.rule, finding.line) == ("drift-signature", 4) and "lacks stride" in finding.message.en


def test_twins_may_describe_their_objects_in_another_order():
    one, two = ".. py:function:: kiln.fire(pot)\n\n", ".. py:function:: kiln.cool(pot, {})\n\n"
    files = {"docs/zh/a.rst": one + two.format("days"), "docs/en/a.rst": two.format("hours") + one}
    [finding] = drift(site_of(files, profile="sphinx"), "docs/zh/a.rst")
    assert finding.line == 3 and "lacks hours" in finding.message.en


def test_guides_are_compared_by_sections_code_and_formulas():
    english = "# Kilns\n\n## Heat\n\n$$\nt = 900\n$$\n\n```python\nkiln.fire()  # slowly\n```\n"
    same = "# 窑\n\n## 温度\n\n$$\nT = 900\n$$\n\n```python\nkiln.fire()  # 慢慢来\n```\n"

    def rules(chinese):
        site = site_of({"docs/kiln_cn.md": chinese, "docs/kiln_en.md": english})
        return {each.rule for each in drift(site, "docs/kiln_cn.md")}

    assert rules(same) == set()
    assert rules(same.replace("900", "800").replace("fire", "burn")) == {"drift-formula", "drift-example"}
    assert rules("# 窑\n") == {"drift-section", "drift-formula", "drift-example"}


PAIR = {"docs/a_cn.rst": "标题\n====\n\n温度 900\n", "docs/a_en.rst": "Title\n=====\n\nHeat 900\n"}


def change_findings(files, changes):
    base = site_of(PAIR)
    head = base.overlaid({path: text and text.encode() for path, text in files.items()})
    return [
        (each.rule, each.path, each.line) for each in lint_change(head, base, changes) if "drift" in each.rule
    ]


def test_editing_one_language_alone_is_reported_at_the_edit():
    def edit(paths, old, new):
        changes = [Change(path, ChangeKind.MODIFIED, path) for path in paths]
        return change_findings({path: PAIR[path].replace(old, new) for path in paths}, changes)

    for path in PAIR:
        assert edit([path], "900", "800") == [("drift-one-language", path, 4)]
    assert edit(PAIR, "900", "800") == []
    assert edit(["docs/a_cn.rst"], " 900", "900\r") == []


def test_moving_or_deleting_one_language_alone_is_reported_on_the_other():
    left = [("drift-twin-left-behind", "docs/a_en.rst", 1)]
    old, text = "docs/a_cn.rst", PAIR["docs/a_cn.rst"]
    assert change_findings({old: None}, [Change(old, ChangeKind.DELETED, old)]) == left
    for new, expected in (("docs/b_cn.rst", left), ("docs/a_cn.md", [])):
        assert change_findings({old: None, new: text}, [Change(new, ChangeKind.RENAMED, old)]) == expected


@pytest.mark.parametrize(
    ("chinese", "status"), [("烧 3 小时", "drifted"), ("烧 2 小时，约 900 度", "in-step")]
)
def test_a_hint_about_wording_leaves_a_pair_in_step(api, chinese, status):
    site = site_of({"docs/a_cn.rst": f"{chinese}。\n", "docs/a_en.rst": "Fire it for 2 hours.\n"}, api)
    found = lint_page(PageInput(site.source("docs/a_cn.rst"), "zh", "docs/"), site.profile, site.ask)
    assert "drift-number" in [each.rule for each in found]
    with Pipeline(site.profile) as pipeline:
        assert [row.status for row in site_drift(site, pipeline)] == [status]


def test_a_site_is_listed_by_pair_with_its_missing_translations(api):
    files = {
        PATH: PAGE.replace("stride=2", "stride=3"),
        "docs/api/paddle/bend_cn.rst": PAGE.replace("paddle.fold", "paddle.bend"),
        **PAIR,
        "docs/b_cn.rst": b"\xff",
        "docs/b_en.rst": "B\n",
        "docs/c_en.rst": "C\n",
        "docs/d.md": "# 窑\n",
        "docs/e.md": "# Kilns\n",
    }
    site = site_of(files, api)
    with Pipeline(site.profile) as pipeline:
        rows = {row.path: row for row in site_drift(site, pipeline)}
    assert {
        path: row.language if row.status is DriftStatus.MISSING else row.status for path, row in rows.items()
    } == {
        PATH: DriftStatus.DRIFTED,
        "docs/api/paddle/bend_cn.rst": "en",
        "docs/a_cn.rst": DriftStatus.IN_STEP,
        "docs/b_cn.rst": DriftStatus.NOT_CHECKED,
        "docs/c_en.rst": "zh",
        "docs/d.md": "en",
        "docs/e.md": "zh",
    }
    assert [each.rule for each in rows[PATH].findings] == ["drift-default"]
    assert "The English is from" in rows[PATH].origin.en and "from" not in rows[PATH].findings[0].message.en
    assert rows[PATH].counterpart_address == "en/api/paddle/fold_en.html"


def test_the_swapped_arguments_of_addmm_are_found(corpus, paddle):
    repository = Repository(corpus)
    site = Site(repository.snapshot(repository.commit("develop")), load_profile(SITE_PROFILE), paddle)
    messages = [each.message.en for each in drift(site, "docs/api/paddle/addmm_cn.rst")]
    repository.close()
    assert any("alpha, beta in another order" in message for message in messages)
