"""The built-in engine fills in MyST's substitutions by name, and runs no template."""

import pytest

from builder.pipeline import Pipeline
from builder.site.unrun_conf import unrun_conf
from tests.support.sites import encoded, parsed, site_with

CONF = """\
extensions = ["myst_parser"]
myst_enable_extensions = ["substitution"]
myst_substitutions = {"kiln": "Kiln", "steps": "Load.\\n\\nFire {nope}`it`.\\n\\n{ref}`gone`", "env": "x"}
"""
PATH = "docs/index.md"


@pytest.fixture(scope="module")
def site():
    return site_with(profile="sphinx", base={"docs/conf.py": CONF, PATH: "# Home\n"})


@pytest.fixture(scope="module")
def check(site):
    with Pipeline(site.profile) as pipeline, pipeline.batch("tests") as checker:
        yield lambda text, conf=CONF, files=(): checker.check(
            site.overlaid(encoded({PATH: text, "docs/conf.py": conf, **dict(files)})), PATH
        )


def words(outcome):
    return " ".join(parsed(outcome.html).text_content().split())


@pytest.mark.parametrize("template", ["6 * 7", "kiln | upper", "env", "env.app.srcdir", "unknown"])
@pytest.mark.parametrize("around", ["{}", "A {}."])
def test_a_template_is_shown_as_it_is_written(check, template, around):
    text = around.format(f"{{{{ {template} }}}}")
    outcome = check(f"# {{{{kiln}}}}\n\n{text}\n")
    assert (words(outcome), outcome.findings) == (f"Kiln {text}", ())


def test_a_template_within_a_value_is_not_run_either(check):
    outcome = check("---\nmyst:\n  substitutions: {sum: '{{ 6 * 7 }} in {{ kiln }}'}\n---\n{{ sum }}\n")
    assert (words(outcome), outcome.findings) == ("{{ 6 * 7 }} in Kiln", ())


def test_a_values_blocks_and_faults_are_on_the_line_that_names_it(check):
    outcome = check("# Home\n\n{{ steps }}\n\nAfter.\n\nMore.\n\nLast.\n")
    lines = [each.get("data-line") for each in parsed(outcome.html).iterfind(".//p")]
    assert lines == ["3", "3", "3", "5", "7", "9"]
    assert [each.line for each in outcome.warnings] == [3, 3]
    assert {each.line for each in outcome.findings} == {3}


@pytest.mark.parametrize(
    "conf", [CONF.replace('["substitution"]', "[]"), CONF + 'myst_sub_delimiters = ["[", "]"]\n']
)
def test_a_page_cannot_switch_them_on(check, conf):
    text = (
        "---\nmyst:\n  enable_extensions: [substitution]\n  substitutions: {a: b}\n---\n{{ a }} {{ kiln }}\n"
    )
    outcome = check(text, conf)
    assert words(outcome) == "{{ a }} {{ kiln }}"
    assert [each.rule for each in outcome.findings] == ["ignored-front-matter"]


def test_a_table_in_front_matter_is_not_filled_in_and_gets_a_hint(check):
    outcome = check("---\nmyst:\n  substitutions: {kiln: {name: Oven}}\n---\n{{ kiln }}\n")
    assert words(outcome) == "{{ kiln }}"
    assert [each.rule for each in outcome.findings] == ["ignored-front-matter"]


def test_values_that_repeat_each_other_stop_at_the_limit(check):
    values = "".join(f"    v{n}: '{{{{ v{n + 1} }}}} {{{{ v{n + 1} }}}}'\n" for n in range(40))
    outcome = check(f"---\nmyst:\n  substitutions:\n{values}    v40: end\n---\nA {{{{ v0 }}}}\n")
    assert outcome.failure is None and 1000 < words(outcome).count("end") < 5000


def test_only_values_that_are_computed_are_said_to_be_lacking(site):
    assert unrun_conf(site, "en").lacking == []
    computed = site.overlaid(encoded({"docs/conf.py": CONF + "myst_substitutions.update(load())\n"}))
    assert unrun_conf(computed, "en").lacking == ["myst_substitutions"]


@pytest.mark.parametrize("value", ["['a']", "None", "version('kiln')", "'\\ud83d'"])
def test_one_value_that_is_not_plain_leaves_the_others(check, value):
    conf = CONF + f"myst_substitutions = {{'a': 'Kiln', 'b': {value}}}\nmyst_sub_delimiters = ('{{', '}}')\n"
    assert words(check("{{ a }} {{ b }}\n", conf)) == "Kiln {{ b }}"


@pytest.mark.parametrize(
    ("value", "shown"),
    [("2024-01-02", "2024-01-02"), ('"\\ud83d"', "{{ a }}"), (f"0x{'f' * 5000}", "{{ a }}")],
    ids=range(3),
)
def test_front_matter_may_hold_any_yaml(check, value, shown):
    assert words(check(f"---\nmyst:\n  substitutions:\n    a: {value}\n---\n{{{{ a }}}}\n")) == shown


def test_a_section_that_a_value_opens_is_on_its_line_and_its_label_is_no_error(check):
    conf = CONF + "myst_substitutions = {'two': '(two)=\\n## Two\\n\\nHot.\\n\\nHotter.'}\n"
    outcome = check("# Home\n\n## One\n\n{{ two }}\n\nSee {ref}`two`.\n", conf)
    assert [each.get("data-line") for each in parsed(outcome.html).iterfind(".//p")] == ["5", "5", "7"]
    assert {each.severity for each in outcome.findings} <= {"hint"}


def test_a_file_that_a_value_includes_keeps_its_lines(check):
    conf = CONF + "myst_substitutions = {'part': '```{include} part.txt\\n```'}\n"
    included, alone = (
        check(f"# Home\n\n\n\n\n\n{line}\n", conf, {"docs/part.txt": "Hot.\n\n{nope}`x`\n"}).warnings
        for line in ("{{ part }}", "```{include} part.txt\n```")
    )
    assert [each.text for each in included] == [each.text for each in alone] != []
