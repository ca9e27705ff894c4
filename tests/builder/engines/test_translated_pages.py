"""Pages that gettext catalogs translate, on both engines."""

import subprocess
import sys

import lxml.html
import pytest

from builder.engines.builtin.protocol import JOB, Work
from builder.engines.builtin.renderer import Batch
from builder.engines.project.checkouts import check_out
from builder.pipeline import Pipeline, changed_pages
from builder.site.translated_dependants import pages_quoting
from builder.sources.changes import Change, ChangeKind, overlay_changes
from tests.support.catalogs import FILL, GUIDE_JA, JA_GUIDE, JA_INDEX, TRANSLATED_SITE, catalog, line_of
from tests.support.project_engine import project_engine
from tests.support.sites import encoded, links, parsed, site_with

pytestmark = pytest.mark.slow
FUZZY = ["Wait for the click."]


@pytest.fixture(scope="module")
def base():
    site = site_with(profile="sphinx", base=TRANSLATED_SITE)
    return site.based_on(site.snapshot)


@pytest.fixture(scope="module", params=["builtin", "project"])
def checker(request, base, tmp_path_factory):
    with (
        project_engine(tmp_path_factory.mktemp("engine")) as engine,
        Pipeline(base.profile, engine=engine if request.param == "project" else None) as pipeline,
        pipeline.batch("tests") as checker,
    ):
        yield checker


@pytest.fixture(scope="module")
def own_build(base, tmp_path_factory):
    folder = tmp_path_factory.mktemp("own")
    check_out(base.snapshot, folder)
    options = ["-q", "-D", "language=ja", "-D", "html_permalinks=0"]
    subprocess.run([sys.executable, "-m", "sphinx", *options, folder / "docs", folder / "out"], check=True)
    return folder / "out"


def words(element):
    return "".join(element.text_content().split())


def changed(base, files):
    site = base.overlaid(encoded(files))
    blobs = {path: site.snapshot.files.get(path) for path in files}
    return site, overlay_changes(base.snapshot.files, blobs, {})


@pytest.mark.parametrize("docname", ["index", "guide/brew", "guide/care", "faq"])
def test_a_page_reads_as_sphinx_build_makes_it(checker, base, own_build, docname):
    [own] = lxml.html.parse(own_build / f"{docname}.html").xpath("//*[@role='main']")
    rendered = checker.render(base, checker.page_of(base, "ja", docname))
    assert words(parsed(rendered.html)) == words(own)
    assert not words(own).isascii() and rendered.warnings == ()


def test_passages_point_at_their_entries_and_are_marked(checker, base):
    page = parsed(checker.render(base, checker.page_at(base, JA_GUIDE, "guide/brew")).html)
    text = TRANSLATED_SITE[JA_GUIDE]
    found = {each.get("data-msgid"): each for each in page.xpath("//*[@data-line]")}
    assert {msgid: int(each.get("data-line")) for msgid, each in found.items()} == {
        msgid: line_of(text, f'msgid "{msgid}"') + 1 for msgid in list(GUIDE_JA)[:7]
    }
    marks = {msgid: each.get("class") for msgid, each in found.items() if each.get("class")}
    assert marks == {"Switch it on.": "untranslated", "Wait for the click.": "fuzzy"}


def test_what_sphinx_says_of_a_translation_is_on_its_entry(checker, base):
    text = catalog("ja", GUIDE_JA | {FILL: "水を入れて :ref:`cure` を見ます。", "Slowly": "*ゆっくり"}, FUZZY)
    site, _changes = changed(base, {JA_GUIDE: text})
    warnings = checker.render(site, checker.page_at(site, JA_GUIDE, "guide/brew")).warnings
    assert {each.line for each in warnings if "cure" in each.text} == {line_of(text, "cure")}
    assert {each.line for each in warnings if "emphasis" in each.text} == {line_of(text, "*ゆっくり")}


def test_a_fault_of_the_source_page_is_not_the_translations(checker, base):
    passage = "Descale it as :ref:`nowhere` says."
    files = {
        "docs/guide/care.rst": f".. _care:\n\nCare\n====\n\n{passage}\n",
        JA_GUIDE: catalog("ja", GUIDE_JA | {passage: ":ref:`nowhere` のとおり洗浄します。"}),
    }
    site, _changes = changed(base, files)
    rendered = checker.render(site, checker.page_at(site, JA_GUIDE, "guide/care"))
    assert "のとおり" in rendered.html and rendered.warnings == ()


def test_a_warning_lands_on_the_faulty_cell_of_a_row(checker, base):
    cells = {"``int``": "``整数``", "Set ``port``.": "``port を設定。"}
    table = "======= =============\n``int`` Set ``port``.\n======= =============\n"
    text = catalog("ja", cells)
    site, _changes = changed(
        base, {"docs/guide/care.rst": f".. _care:\n\nCare\n====\n\n{table}", JA_GUIDE: text}
    )
    warnings = checker.render(site, checker.page_at(site, JA_GUIDE, "guide/care")).warnings
    assert {text.split("\n")[each.line - 1] for each in warnings} == {'msgstr "``port を設定。"'}


def test_a_translated_title_affects_the_pages_that_show_it(checker, base):
    site, changes = changed(base, {JA_GUIDE: catalog("ja", GUIDE_JA | {"Care": "保守"}, FUZZY)})
    assert [each.docname for each in changed_pages(site, base, changes)] == ["guide/care"]
    affected = checker.affected_pages(site, base, changes)
    assert [(each.path, each.docname) for each in affected] == [(JA_GUIDE, "guide/brew"), (JA_INDEX, "index")]
    assert all("保守" in checker.check_change(site, base, each).html for each in affected)


QUOTED = {
    "docs/conf.py": 'extensions = ["myst_parser", "sphinx_design"]\ngettext_compact = "all"\n'
    'myst_enable_extensions = ["colon_fence"]\n',
    "docs/index.rst": "Home\n====\n\n.. toctree::\n   :caption: Contents\n\n   nest\n   log\n   parts\n",
    "docs/nest.rst": "Nest\n====\n\n.. toctree::\n\n   Last leaf <leaf>\n",
    "docs/leaf.md": "# Leaf\n\nSee [](#lid).\n\n:::{card} A card\nPress {kbd}`On`.\n:::\n"
    "::::{tab-set}\n:::{tab-item} C\nOne.\n:::\n:::{tab-item} C++\nTwo.\n:::\n::::\n",
    "docs/log.rst": ".. include:: ../CHANGES.rst\n",
    "CHANGES.rst": "Change log\n==========\n\nSee :ref:`recipe`.\n\nWipe the :term:`spout` dry.\n\n"
    ".. image:: a.svg\n",
    "docs/a.svg": "<svg/>",
    "docs/parts.rst": "Parts\n=====\n\n.. glossary::\n\n   spout\n      It pours.\n\n.. _recipe:\n\n"
    ".. code-block:: text\n   :caption: The recipe\n\n   boil\n\n.. _lid:\n\nThe lid\n-------\n",
}
QUOTED_JA = {"Contents": "目次", "spout": "注ぎ口", "Wipe the :term:`spout` dry.": ":term:`注ぎ口` を拭く。"}
ALL_JA = "docs/locales/ja/LC_MESSAGES/all.po"


@pytest.fixture(scope="module")
def quoted():
    site = site_with({ALL_JA: catalog("ja", QUOTED_JA)}, "sphinx", QUOTED)
    return site.based_on(site.snapshot)


@pytest.mark.parametrize(
    ("msgid", "docnames"),
    [
        ("Change log", {"log", "index"}),
        ("Last leaf", {"nest", "index"}),
        ("The recipe", {"parts", "log"}),
        ("The lid", {"parts", "index", "leaf"}),
        ("spout", {"parts", "log"}),
        ("It pours.", {"parts"}),
    ],
)
def test_whatever_shows_a_retranslated_passage_is_listed(checker, quoted, msgid, docnames):
    site, changes = changed(quoted, {ALL_JA: catalog("ja", QUOTED_JA | {msgid: "新しい訳"})})
    listed = [*changed_pages(site, quoted, changes), *checker.affected_pages(site, quoted, changes)]
    assert {each.docname for each in listed} == docnames


@pytest.mark.parametrize(
    ("name", "text", "msgid"),
    [
        (
            "named.rst",
            ".. figure:: a.svg\n   :name: it\n   :width: 9\n\n   A long\n   caption",
            "A long caption",
        ),
        ("named.rst", ".. list-table:: Sizes\n   :name: it\n\n   * - a", "Sizes"),
        ("named.rst", ".. _it:\n\nA term\n   Its meaning.", "A term"),
        ("named.rst", ".. _it:\n\nUsing C#\n--------", "Using C#"),
        ("named.md", "```{figure} a.svg\n:name: it\n\nA caption\n```", "A caption"),
    ],
)
def test_a_reference_follows_whatever_it_names(checker, quoted, name, text, msgid):
    pages = {f"docs/{name}": f"Named\n=====\n\n{text}\n", "docs/use.rst": "Use\n===\n\nSee :ref:`it`.\n"}
    before, _changes = changed(quoted, pages)
    site, changes = changed(before, {ALL_JA: catalog("ja", QUOTED_JA | {msgid: "新しい訳"})})
    assert [each.docname for each in checker.affected_pages(site, before, changes)] == ["use"]


@pytest.mark.parametrize(("target", "kind", "msgid"), [("parts", "doc", "Parts"), ("lid", "ref", "The lid")])
def test_a_card_follows_the_heading_that_it_links_to(checker, quoted, target, kind, msgid):
    card = f"# Use\n\n:::{{card}} Go\n:link: {target}\n:link-type: {kind}\n:::\n"
    before, _changes = changed(quoted, {"docs/use.md": card})
    site, changes = changed(before, {ALL_JA: catalog("ja", QUOTED_JA | {msgid: "新しい訳"})})
    assert "use" in [each.docname for each in checker.affected_pages(site, before, changes)]


def test_a_glossarys_heading_does_not_concern_the_pages_that_use_its_terms(quoted):
    assert set(pages_quoting(quoted, "parts", {"spout"})) == {"log"}
    site = quoted.overlaid(encoded({"docs/use.rst": "Use\n===\n\nSee :term:`spout`.\n"}))
    assert "use" not in set(pages_quoting(site, "parts", {"Parts"}))


def test_a_languages_own_picture_affects_its_page(checker, quoted):
    site, changes = changed(quoted, {"docs/a.ja.svg": "<svg></svg>"})
    assert [(each.path, each.docname) for each in checker.affected_pages(site, quoted, changes)] == [
        (ALL_JA, "log")
    ]


def test_the_titles_of_toctrees_and_cards_are_passages(checker, quoted):
    def passages(docname):
        html = checker.render(quoted, checker.page_of(quoted, "ja", docname)).html
        return {each.get("data-msgid"): each for each in parsed(html).iterfind(".//*[@data-msgid]")}

    assert passages("index")["Contents"].get("data-line") == str(line_of(catalog("ja", QUOTED_JA), "目次"))
    assert "untranslated" in passages("nest")["Last leaf"].classes
    assert "untranslated" in passages("leaf")["A card"].classes
    assert [passages("leaf")[each].text_content().strip() for each in ("C", "C++")] == ["C", "C++"]


def test_what_myst_says_of_a_translation_is_on_its_entry(checker, quoted):
    text = catalog("ja", {"Leaf": "葉", "Press {kbd}`On`.": "{kdb}`On` を押す。"})
    site, _changes = changed(quoted, {ALL_JA: text})
    [warning] = checker.render(site, checker.page_of(site, "ja", "leaf")).warnings
    assert warning.line == line_of(text, "kdb")


def test_sphinxs_own_labels_are_in_the_pages_language(checker, base):
    page = """Care
====

.. versionadded:: 1.2

.. deprecated:: 2.0

.. js:function:: descale(acid)

   :param acid: x
"""
    site, _changes = changed(base, {"docs/guide/care.rst": page})
    english, japanese = (
        words(parsed(checker.render(site, checker.page_of(site, each, "guide/care")).html))
        for each in ("en", "ja")
    )
    assert all(each in english for each in ("Addedinversion1.2", "Deprecatedsince", "Arguments"))
    assert all(each in japanese for each in ("バージョン2.0で非推奨", "引数"))


@pytest.mark.parametrize(
    ("old", "new", "listed"),
    [
        ("ja/LC_MESSAGES/faq", "zh_CN/LC_MESSAGES/faq", [("deleted", "faq"), ("added", "faq")]),
        ("ja/LC_MESSAGES/faq", "fr/LC_MESSAGES/faq", [("deleted", "faq"), ("added", "faq")]),
        (
            "zh_CN/LC_MESSAGES/guide",
            "zh_CN/LC_MESSAGES/faq",
            [("deleted", "guide/brew"), ("deleted", "guide/care"), ("added", "faq")],
        ),
        (
            "zh_CN/LC_MESSAGES/guide",
            "zh_Hans/LC_MESSAGES/guide",
            [("renamed", "guide/brew"), ("renamed", "guide/care")],
        ),
    ],
)
def test_a_catalog_is_renamed_only_if_its_pages_go_with_it(base, old, new, listed):
    old, new = f"docs/i18n/{old}.po", f"docs/i18n/{new}.po"
    site = base.overlaid({old: None, new: TRANSLATED_SITE[old].encode()})
    pages = changed_pages(site, base, [Change(new, ChangeKind.RENAMED, old)])
    assert [(each.kind, each.docname) for each in pages] == listed


def test_a_new_language_is_built(checker, base):
    path = "docs/i18n/fr/LC_MESSAGES/guide.po"
    site, _changes = changed(base, {path: "\ufeff" + catalog("fr", {"Care": "L'entretien"})})
    assert checker.render(site, checker.page_at(site, path, "guide/care")).title == "L’entretien"


def test_a_broken_catalog_has_an_error_on_its_line_and_stops_no_other(checker, base):
    broken = TRANSLATED_SITE[JA_GUIDE].replace('msgstr "注ぐ"', 'msgstr "注ぐ')
    site, changes = changed(base, {JA_GUIDE: broken, JA_INDEX: catalog("ja", {"Kettle": "やかん"})})
    *of_guide, of_index = (checker.check_change(site, base, p) for p in changed_pages(site, base, changes))
    errors = {(f.path, f.line, f.new) for each in of_guide for f in each.findings if f.severity == "error"}
    assert errors == {(JA_GUIDE, line_of(broken, "注ぐ"), True)}
    assert of_index.title == "やかん"


def test_a_page_does_not_keep_the_bases_translation_when_its_catalog_cannot_be_read(checker, base):
    site = base.overlaid({JA_GUIDE: TRANSLATED_SITE[JA_GUIDE].encode("shift_jis")})
    page = checker.render(site, checker.page_of(site, "ja", "index"))
    assert "Brewing" in page.html and "お湯を沸かす" not in page.html


def test_a_page_that_conf_py_generates_is_listed_when_its_catalog_changes(tmp_path):
    made = "open('made.rst', 'w').write(':orphan:\\n\\nMade here.')\nlocale_dirs = ['i18n']"
    base = site_with({"docs/conf.py": made}, "sphinx", base=TRANSLATED_SITE)
    base, path = base.based_on(base.snapshot), "docs/i18n/ja/LC_MESSAGES/made.po"
    site, changes = changed(base, {path: catalog("ja", {"Made here.": "ここで生成。"})})
    with project_engine(tmp_path) as engine, Pipeline(base.profile, engine=engine) as pipeline:
        [page] = pipeline.checker.affected_pages(site, base, changes)
        [block] = parsed(pipeline.checker.check_change(site, base, page).html).iter("p")
    assert (page.path, page.docname, block.text, block.get("data-line")) == (
        path,
        "made",
        "ここで生成。",
        "7",
    )


def test_a_finding_on_an_entry_that_only_moved_is_not_new(checker, base):
    faulty = GUIDE_JA | {"Switch it on.": "``電源`` を入れます。"}
    before, _changes = changed(base, {JA_GUIDE: catalog("ja", faulty)})
    edited = dict(reversed((faulty | {"Pour": "``注ぐ``"}).items()))
    site, changes = changed(before, {JA_GUIDE: (text := catalog("ja", edited))})
    [page] = changed_pages(site, before, changes)
    found = {(each.line, each.new) for each in checker.check_change(site, before, page).findings}
    assert found == {(line_of(text, "電源"), False), (line_of(text, "注ぐ"), True)}


def test_a_reference_finds_a_term_by_its_translation(checker, base):
    glossary = "\n.. glossary::\n\n   spout : parts\n      It pours.\n"
    site, _ = changed(
        base,
        {
            "docs/index.rst": TRANSLATED_SITE["docs/index.rst"] + glossary,
            JA_INDEX: catalog("ja", {"spout : parts": "注ぎ口 : 部品", "spout": "注ぎ口"}),
            JA_GUIDE: catalog("ja", {"Descale it monthly.": ":term:`注ぎ口` を洗います。 #noqa"}),
        },
    )
    rendered = checker.render(site, checker.page_of(site, "ja", "guide/care"))
    assert (links(rendered.html), rendered.warnings) == ([("注ぎ口", "../index.html#term-spout")], ())


def test_a_catalog_of_one_page_that_was_linted_ahead_is_not_linted_again(checker, base, monkeypatch):
    site, _ = changed(base, {JA_INDEX: f"# Linted ahead.\n{TRANSLATED_SITE[JA_INDEX]}"})
    page, attempt, works = checker.page_at(site, JA_INDEX, "index"), Batch._attempt, []

    def noting(batch, job, answer):
        works.append(JOB.validate_json(job).work)
        return attempt(batch, job, answer)

    monkeypatch.setattr(Batch, "_attempt", noting)
    checker.lint_ahead(site, page)
    assert works == [Work.LINT]
    assert checker.check_page(site, page).html
    assert works.count(Work.LINT) == 1
