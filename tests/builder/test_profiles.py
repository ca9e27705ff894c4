import pytest

from builder.core.errors import OperatorError
from builder.pipeline.recognition import checked_profile
from builder.profiles import load_profile
from tests.support.sites import site_with

PAGES = {f"manual/{folder}/index.rst": "Title\n=====\n" for folder in ("en", "chinois", "ja")}


@pytest.fixture
def written(tmp_path):
    def write(text, name="own.toml"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
        return str(tmp_path / name)

    return write


def folders(profile, files=PAGES):
    layout = site_with(files, profile, {}).layout
    return [(each.code, each.locale, layout.folder(each.code)) for each in layout.languages]


def test_named_languages_join_those_that_are_found(written):
    profile = written('extends = ["sphinx"]\nroots = ["manual"]\n[languages.zh]\nfolder = "chinois"')
    assert folders(profile) == [
        ("en", "en", "manual/en/"),
        ("zh", "zh_CN", "manual/chinois/"),
        ("ja", "ja", "manual/ja/"),
    ]


def test_a_profile_may_have_one_language(written):
    assert folders(written('roots = ["manual"]\n[languages.ja]\nfolder = "ja"')) == [
        ("ja", "ja", "manual/ja/")
    ]
    declared = written('extends = ["sphinx"]\n[languages.pt_BR]', "declared.toml")
    assert folders(declared, {"docs/index.rst": ""}) == [("pt_BR", "pt_BR", "docs/")]


def test_a_named_language_that_a_commit_lacks_takes_no_others_pages(written):
    profile = written('extends = ["sphinx"]\nroots = ["manual"]\n[languages.zh]\nhome = "start"')
    assert folders(profile)[:2] == [("en", "en", "manual/en/"), ("zh", "zh_CN", "manual/zh/")]


def test_a_profile_may_choose_the_source(written):
    profile = written('extends = ["sphinx"]\nroots = ["manual"]\nsource_language = "ja"')
    assert [code for code, *_ in folders(profile)] == ["ja", "en"]


def test_a_relative_extends_is_relative_to_its_file(written):
    written('roots = ["manual"]', "shared/base.toml")
    written('extends = ["base.toml"]', "shared/middle.toml")
    assert load_profile(written('extends = ["shared/middle.toml"]')).roots == ("manual",)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('root = ["docs"]', "There is no key root. The nearest is roots."),
        ('extend = ["sphinx"]', "The nearest is extends."),
        ('[languages.ja]\nfoldr = "ja"', "no key languages.ja.foldr. The nearest is languages.ja.folder."),
        ('[language.ja]\nfolder = "ja"', "The nearest is languages."),
        ('[api]\npakage = "x"', "The nearest is api.package."),
        ("[languages.klingon]", "languages.klingon is not a language's code"),
        ('source_language = "fr"\n[languages.ja]', "source_language is fr"),
        ('extends = ["own.toml"]', "extends itself"),
        ('extends = ["spinx"]', "no profile has this name"),
        ("roots = []", "roots: "),
    ],
)
def test_a_mistake_is_named(written, text, said):
    with pytest.raises(OperatorError) as raised:
        load_profile(written(text))
    assert said in str(raised.value)


@pytest.mark.slow
def test_a_sphinx_setting_must_be_one_of_sphinxs_or_of_an_extension(written):
    start = 'extends = ["sphinx"]\n[sphinx]\n'
    assert checked_profile(written(f'{start}default_role = "code"\ntodo_include_todos = true')).sphinx
    with pytest.raises(OperatorError, match=r"The nearest is sphinx\.myst_heading_anchors"):
        checked_profile(written(f"{start}myst_heading_anchor = 2", "wrong.toml"))
