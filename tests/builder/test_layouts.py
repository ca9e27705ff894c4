"""The root, languages and home pages that are found in a repository with no profile of its own."""

import pytest

from builder.languages import Language, guess_language, language_named
from builder.site.pairing import Place, counterpart
from builder.site.summary import summarise
from tests.support.sites import site_with

TEXTS = {
    "en": "Start\n=====\n\nThis is the manual, and it tells you how to begin.\n",
    "zh": "开始\n====\n\n本手册介绍如何使用 Galley 的各项功能。\n",
    "ja": "はじめに\n========\n\nこのマニュアルでは使い方を説明します。\n",
    "ko": "시작\n====\n\n이 설명서는 사용법을 설명합니다.\n",
    "de": "Anfang\n======\n\nDies ist das Handbuch, und es wird Ihnen helfen.\n",
    "it": "Inizio\n======\n\nQuesto è il manuale per chi non sa come iniziare.\n",
    "pt": "Início\n======\n\nEste é o manual para você que não sabe como começar.\n",
    "ar": "البداية\n=======\n\nهذا هو الدليل الذي يشرح طريقة الاستخدام.\n",
    "uk": "Початок\n=======\n\nЦей посібник пояснює, як почати і що робити.\n",
}


def site_of(files, profile="sphinx"):
    """A file's content may be a language's code, for some text in it."""
    return site_with({path: TEXTS.get(text, text) for path, text in files.items()}, profile, {})


def found(files, profile="sphinx"):
    layout = site_of(files, profile).layout
    return [f"{code} {layout.folder(code)}{layout.home(code)}" for code in layout.codes]


def indexes(*folders, **named):
    return {f"{folder}/index.rst": "en" for folder in folders} | {
        f"docs/{name}/index.rst": text for name, text in named.items()
    }


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"docs/index.rst": "en", "README.md": "zh"}, ["en docs/index"]),
        ({"doc/source/index.md": "ja"}, ["ja doc/source/index"]),
        ({"docs/contents.rst": "de"}, ["de docs/contents"]),
        ({"docs/guide.md": "ko"}, ["ko docs/index"]),
        ({"index.rst": "en", "conf.py": ""}, ["en index"]),
        (
            {"book/intro.md": "en", "book/_toc.yml": "format: jb-book\nroot: intro.md # first\n"},
            ["en book/intro"],
        ),
        (
            indexes(source="zh", source_en="en") | {"docs/source/conf.py": "", "docs/source_en/conf.py": ""},
            ["en docs/source_en/index", "zh docs/source/index"],
        ),
        (
            indexes(source_zh_cn="zh", source_en="en") | {"docs/source_zh_cn/conf.py": ""},
            ["en docs/source_en/index", "zh docs/source_zh_cn/index"],
        ),
        (
            {"docs/source/index.rst": "en", "docs_ja/source/index.rst": "ja", "app/de/LC_MESSAGES/a.po": ""},
            ["en docs/source/index", "ja docs_ja/source/index"],
        ),
        (
            indexes("docs/user", "app_tests/fixtures")
            | {"docs/conf.py": "", "app_tests/fixtures/conf.py": ""},
            ["en docs/index"],
        ),
        (
            indexes(source="zh", source_en="en") | {"docs/source/locales/ja/LC_MESSAGES/index.po": ""},
            ["zh docs/source/index", "ja docs/source/index"],
        ),
        (indexes("docs", "docs_io", "docs_old"), ["en docs/index"]),
        (
            {"Doc/start.rst": "en", "Doc/index.rst": "", "Doc/conf.py": "master_doc = 'start'"},
            ["en Doc/start"],
        ),
        ({"docs/index.rst": "en", "docs/conf.py": "\ufefflanguage: str = 'pt_BR'\r\n"}, ["pt-br docs/index"]),
        ({"docs/index.rst": "zh", "docs/conf.py": "language = 'en'"}, ["zh docs/index"]),
        ({"docs/index.rst": "ja", "docs/conf.py": "language = ("}, ["ja docs/index"]),
        (indexes(ja="ja", en="en"), ["en docs/en/index", "ja docs/ja/index"]),
        ({"en/index.rst": "en", "ja/a.md": "ja", "README.md": ""}, ["en en/index", "ja ja/index"]),
        (
            indexes(zh_cn="zh", en="en") | {"docs/README.md": "en"},
            ["en docs/en/index", "zh docs/zh_cn/index"],
        ),
        (
            indexes(en_US="en", pt_BR="pt", **{"zh-TW": "zh", "zh-CN": "zh"}),
            [
                "en docs/en_US/index",
                "pt-br docs/pt_BR/index",
                "zh docs/zh-CN/index",
                "zh-tw docs/zh-TW/index",
            ],
        ),
        (indexes(de="de", it="it"), ["de docs/de/index", "it docs/it/index"]),
        (indexes(en="en", ar="ar", api="en"), ["en docs/en/index", "ar docs/ar/index"]),
        (indexes("docs/en/source", "docs/ja/source"), ["en docs/en/source/index", "ja docs/ja/source/index"]),
        (
            indexes("docs", ja="ja", it="it"),
            ["en docs/index", "it docs/it/index", "ja docs/ja/index"],
        ),
        (indexes("docs", ja="ja"), ["en docs/index", "ja docs/ja/index"]),
        (indexes("docs", en="en", ja="ja"), ["en docs/en/index", "ja docs/ja/index"]),
        ({"docs/index.rst": "zh", "docs/en/index.rst": "en"}, ["zh docs/index", "en docs/en/index"]),
        (
            indexes("manual/en", "manual/ko") | {"manual/en/conf.py": "", "tests/roots/conf.py": ""},
            ["en manual/en/index", "ko manual/ko/index"],
        ),
        ({"docs/index.md": "en", "docs/index.ja.md": "ja"}, ["en docs/index", "ja docs/index.ja"]),
        ({"docs/index_en.rst": "en", "docs/index_ko.rst": "ko"}, ["en docs/index_en", "ko docs/index_ko"]),
        ({"docs/index.rst": "en", "docs/index_it.rst": "en"}, ["en docs/index"]),
    ],
)
def test_what_is_found(files, expected):
    assert found(files) == expected


@pytest.mark.parametrize(
    "name", ["api", "io", "os", "it", "id", "cli", "dev", "ml", "es", "how-to", "to_do", "no"]
)
def test_a_topic_is_no_language_because_a_code_is_spelt_so(name):
    files = indexes("docs", f"docs/{name}") | {"docs/usage.rst": "en", f"docs/{name}/usage.rst": "en"}
    assert found(files) == ["en docs/index"]
    assert found({f"docs/{name}/index.rst": "en", "docs/guide/a.rst": "en"}) == ["en docs/index"]


def test_translations_inside_the_source_are_not_its_pages():
    site = site_of(indexes("docs", ja="ja") | {"docs/a.rst": "en"})
    assert sorted(site.index("en").documents) == ["a", "index"]
    assert site.layout.address("docs/ja/index.rst") == "ja/index.html"
    assert site.layout.twin_docname("docs/a.rst", "ja") == "a"


@pytest.mark.parametrize(("english", "japanese"), [("{}", "ja/{}"), ("en/{}", "ja/{}"), ("{}", "{}_ja")])
def test_languages_that_the_home_page_lists_are_one_sphinx_site(english, japanese):
    files = {f"docs/{english.format(name)}.rst": "en" for name in ("index", "a")}
    files |= {f"docs/{japanese.format(name)}.rst": "ja" for name in ("index", "a")}
    home = f"{TEXTS['en']}\n.. toctree::\n\n   日本語 <{japanese.format('index')}>\n"
    site = site_of(files | {"docs/index.rst": home})
    ours, theirs = english.format("a"), japanese.format("a")
    assert counterpart(site, Place("ja", theirs)) == Place("en", ours)
    assert counterpart(site, Place("en", ours)) == Place("ja", theirs)
    assert ours in site.index("ja").documents and theirs in site.index("en").documents
    assert site.navigation("ja").titles.keys() == {japanese.format("index"), theirs}


def test_a_translations_counterpart_is_the_source_page():
    site = site_of(indexes(en="en", ja="ja", ko="ko") | {"docs/en/a.rst": "en", "docs/ko/a.md": "ko"})
    assert counterpart(site, Place("ko", "index")) == Place("en", "index")
    assert counterpart(site, Place("en", "index")) == Place("ja", "index")
    assert counterpart(site, Place("en", "a")) == Place("ko", "a")
    assert counterpart(site, Place("ja", "index"), "ko") == Place("ko", "index")
    assert counterpart(site, Place("en", "a"), "ja") is None
    assert site.layout.twins("docs/en/index.rst") == ["docs/ja/index.rst", "docs/ko/index.rst"]
    assert site.layout.pair("ko", "en") == ("en", "ko")
    assert counterpart(site_of(indexes("docs")), Place("en", "index")) is None
    assert site_with().layout.pair("en", "zh") == ("zh", "en")


def test_a_change_may_add_a_language():
    base = site_of(indexes("docs"))
    head = base.overlaid({"docs/ja/index.rst": TEXTS["ja"].encode()})
    assert head.layout.codes == ("en", "ja")
    assert head.index("ja").documents == {"index": "docs/ja/index.rst"}
    assert base.index("ja").documents == {}


def test_what_was_found_is_said():
    pair = summarise(site_of(indexes(en="en", ja="ja") | {"docs/en/a.md": ""})).describe()
    assert pair.en == (
        "Found 2 languages. Source: English (en): 2 pages in docs/en/, home page docs/en/index.rst. "
        "Translated: Japanese (ja): 1 page in docs/ja/, home page docs/ja/index.rst."
    )
    nothing = summarise(site_of({"README.md": "en", "CHANGELOG.md": "en", "src/a.py": ""}))
    assert not nothing.has_pages
    assert nothing.describe().en.startswith("Found no pages.")


@pytest.mark.parametrize(
    ("spelling", "expected"),
    [
        ("zh_Hans", ("zh", "zh_CN", "zh-Hans", "ltr", "中文")),
        ("zh-hant", ("zh-tw", "zh_TW", "zh-Hant", "ltr", "中文 (繁體)")),
        ("jp", ("ja", "ja", "ja", "ltr", "日本語")),
        ("pt-br", ("pt-br", "pt_BR", "pt-BR", "ltr", "Português (Brasil)")),
        ("he_IL", ("he", "he", "he", "rtl", "עברית")),
    ],
)
def test_a_language_has_its_codes_direction_and_name(spelling, expected):
    language = language_named(spelling)
    assert (language.code, language.locale, language.tag, language.direction, language.name) == expected
    assert Language.of(language.code) == language


@pytest.mark.parametrize("code", TEXTS)
def test_a_text_shows_its_language(code):
    assert guess_language(TEXTS[code]).code == code


def test_a_paste_gets_one_of_the_projects_languages():
    layout = site_of(indexes(en="en", ja="ja")).layout
    texts = TEXTS["ja"], "設定方法\n====\n", TEXTS["en"], TEXTS["ar"], "x"
    assert list(map(layout.language_of_paste, texts)) == ["ja", "ja", "en", "en", "en"]
    assert site_with().layout.language_of_paste(TEXTS["en"]) == "zh"
