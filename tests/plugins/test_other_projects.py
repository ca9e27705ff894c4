"""What a profile gets depends on the plug-ins that it names."""

import pytest

from builder.core.errors import InputError, OperatorError
from builder.core.plugins import page_styles
from builder.core.text import Format
from builder.drafting.templates import Template, start_page, templates_of
from builder.languages import Language
from builder.lint import lint_page, rule_reference
from builder.markup.guessing import guess_format
from builder.profiles import load_profile
from builder.site.expanders import expand_macros, macro_keywords
from builder.site.pages import page_at
from tests.support.sites import site_with
from webapp.cli import lint_report
from webapp.previews.models import Project

PADDLES_WORDS = ("paddle", "copy-from", "code pr", "pytorch", "飞桨")


@pytest.fixture
def profile_with(tmp_path):
    def written(text):
        (tmp_path / "own.toml").write_text(text, "utf-8")
        return str(tmp_path / "own.toml")

    return written


def topics(profile, *codes):
    return {rule.topic for rule in rule_reference(load_profile(profile), [*map(Language.of, codes)])}


def findings(profile, text, path="docs/page.rst"):
    site = site_with({path: text}, profile, base={"docs/index.rst": "Home\n====\n"})
    return [each.rule for each in lint_page(page_at(site, path), site.profile, site.ask)]


def test_a_plain_project_has_nothing_of_paddles():
    profile = load_profile("sphinx")
    rules = rule_reference(profile)
    said = lint_report.manual(rules) + repr([rule.examples for rule in rules])
    assert [word for word in PADDLES_WORDS if word in said.lower()] == []
    assert [each.kind for each in templates_of(profile)] == ["guide"]
    assert not (macro_keywords(profile) or profile.api.package or page_styles(profile.plugins))
    assert expand_macros(profile, "COPY-FROM: a.b\n", None).text == "COPY-FROM: a.b\n"
    with pytest.raises(InputError, match="It has guide"):
        start_page(site_with(profile="sphinx"), Template("mapping", "torch.abs"))


def test_a_macro_counts_for_rst_only_where_it_is_one():
    text = "COPY-FROM: a.b\n\nSee [this](a.md).\n"
    assert (guess_format(text), guess_format(text, ["COPY-FROM"])) == (Format.MARKDOWN, Format.RST)


def test_a_projects_rule_list_leaves_out_other_languages_and_drift():
    assert {"drift", "api-drift"} <= topics("sphinx", "en", "zh")
    assert {"drift", "api-drift"}.isdisjoint(topics("sphinx", "en"))
    names = {rule.name for rule in rule_reference(load_profile("sphinx"), [Language.of("ja")])}
    assert "unknown-label" in names and "cjk-latin-spacing" not in names


def test_the_rule_pages_are_those_of_the_project_asked_for(client, db):
    Project.objects.create(slug="kiln", name="Kiln", repo="/nowhere.git", profile="sphinx")
    listed = client.get("/rules/?project=kiln").text
    assert "/rules/unknown-label/?project=kiln" in listed
    assert [word for word in PADDLES_WORDS if word in listed.lower()] == []
    assert client.get("/rules/unknown-label/?project=kiln").status_code == 200
    assert client.get("/rules/api-label/?project=kiln").url == "/rules/?project=kiln"


def test_a_profile_chooses_its_rule_sets(profile_with):
    profile = profile_with('extends = ["sphinx"]\n[lint]\nrule_sets = ["markup"]\n')
    assert topics(profile) == {"markup"}
    text = "Title\n====\n\n:ref:`gone`\n"
    assert findings(profile, text) == ["short-underline"]
    assert findings("sphinx", text) == ["short-underline", "unknown-label"]


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ('rule_sets = ["markups"]', "markups is unknown. Did you mean markup?"),
        ('unlisted_page = "x"', "Did you mean unlisted_pages?"),
        ('terms.a = { pattern = "a", en = "b", scope = "markdwn" }', "Did you mean markdown?"),
        pytest.param("api_style = true", "api_style needs “paddle”", marks=pytest.mark.paddle),
    ],
)
def test_a_wrong_lint_key_is_named(profile_with, settings, said):
    with pytest.raises(OperatorError) as refusal:
        topics(profile_with(f"plugins = []\n[lint]\n{settings}\n"))
    assert said in str(refusal.value)


@pytest.mark.paddle
@pytest.mark.parametrize(
    ("settings", "added"),
    [
        ("[lint]\napi_style = false", set()),
        ("[lint]\napi_style = true", {"api"}),
        ('[lint]\noverview = "Overview"', {"overview"}),
        ('[lint]\nmapping_pages = "/maps/"', {"mapping"}),
        ('[lint]\nlive_markdown = "recommonmark"', {"live-markdown"}),
        ('[api]\npackage = "kiln"', {"copy-from"}),
        ('plugins = ["docstrings"]\n[api]\npackage = "kiln"', set()),
    ],
)
def test_a_key_turns_its_plugin_on_unless_the_profile_names_its_plugins(profile_with, settings, added):
    assert topics(profile_with(f'extends = ["sphinx"]\n{settings}\n')) - topics("sphinx") == added


@pytest.mark.paddle
def test_a_rule_or_scope_of_a_built_in_plugin_that_is_off_may_still_be_named(profile_with):
    profile = profile_with(
        'extends = ["sphinx"]\n[lint]\nrules.api-label = "error"\n'
        'terms.op = { pattern = "OP", en = "No.", scope = "api" }\n'
    )
    assert findings(profile, ".. galley-disable-file mapping-title\n\nAn OP.\n") == []
