"""The committed catalogs against the source, and the program that keeps them so."""

import ast

import pytest
from click.testing import CliRunner

from builder.core.catalogs import read_catalog
from builder.core.messages import PLACEHOLDER
from tools import catalogs
from tools.catalogs import PACKAGES, forms_of, is_translated, wording_of
from tools.extraction import Wording, wordings_in

FILES = sorted(file for package in PACKAGES for file in package.rglob("locale/*.po"))


def entries(file):
    return [entry for entry in read_catalog(file) if entry.id]


def in_script(paths):
    return any(path.endswith(".js") for path in paths)


def test_the_chinese_catalogs_hold_the_wording_of_the_source_and_no_other():
    for folder, wordings in catalogs.wordings_by_folder(PACKAGES).items():
        listed = {
            (wording_of(entry), in_script(path for path, _ in entry.locations))
            for entry in entries(folder / "zh.po")
        }
        assert listed == {(each, in_script(paths)) for each, paths in wordings.items()}, "run: make catalogs"


def test_chinese_is_complete():
    chinese = [entry for file in FILES if file.stem == "zh" for entry in entries(file)]
    assert len(chinese) > 1000
    assert [entry.id for entry in chinese if not is_translated(entry)] == []


def test_translations_have_the_placeholders_of_their_english():
    for entry in filter(is_translated, (entry for file in FILES for entry in entries(file))):
        wording = wording_of(entry)
        names = set(PLACEHOLDER.findall(wording.text + wording.plural))
        optional = {"count"} if wording.plural else set()  # as in "one page"
        for form in forms_of(entry):
            assert names - optional <= set(PLACEHOLDER.findall(form)) <= names, entry.id


def test_a_message_is_given_the_values_that_it_names():
    for file in (file for package in PACKAGES for file in package.rglob("*.py")):
        for call in ast.walk(ast.parse(file.read_text("utf-8"))):
            match call:
                case ast.Call(ast.Name("Message" | "say"), [ast.Constant(str(text))], keywords):
                    given = {each.arg for each in keywords} - {"context", "plural", "count"}
                    if given and None not in given:
                        assert given == set(PLACEHOLDER.findall(text)) - {"count"}, f"{file}:{call.lineno}"


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("a.py", 'Message("{count} cat", context="pets", plural="{count} cats", count=2); say("It\'s")'),
        (
            "a.html",
            """{% say "{count} cat" context='pets' plural="{count} cats" count=n %}{% say "It's" %}""",
        ),
        (
            "a.js",
            'say(\n"{count} cat", { context: "pets", plural: "{count} cats", count }); `${say("It\'s")}`',
        ),
    ],
)
def test_wording_is_found_in_each_kind_of_source(tmp_path, name, source):
    (tmp_path / name).write_text(source)
    assert wordings_in(tmp_path / name) == {Wording("{count} cat", "pets", "{count} cats"), Wording("It's")}


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("a.py", 'Message(f"No page {name}.")'),
        ("a.py", 'Message("Close", "关闭")'),
        ("a.html", '{% say "Close" "关闭" %}'),
        ("a.html", "{% say title %}"),
        ("a.js", "say(`No page ${name}.`)"),
        ("a.js", 'say("Close", "关闭")'),
    ],
)
def test_wording_that_could_never_be_translated_is_refused_with_its_place(tmp_path, name, source):
    (tmp_path / name).write_text(f"\n{source}", "utf-8")
    with pytest.raises(ValueError, match=f"{name}, line 2"):
        wordings_in(tmp_path / name)


def test_a_translation_follows_its_file_into_a_plug_in(tmp_path):
    core, plugin = tmp_path / "locale" / "ru.po", tmp_path / "plugin" / "locale" / "ru.po"
    for file in (core, plugin):
        file.parent.mkdir(parents=True)
        file.touch()
    rules = tmp_path / "rules.py"
    rules.write_text('@rule(1)\ndef one():\n    """Two\n    lines."""\n    Message("A cat", plural="Cats")')

    def update():
        assert CliRunner().invoke(catalogs.main, [str(tmp_path)], catch_exceptions=False).exit_code == 0
        return [{entry.id: entry.string for entry in entries(file)} for file in (core, plugin)]

    assert update() == [{"Two lines.": "", ("A cat", "Cats"): ("", "", "")}, {}]
    core.write_text(core.read_text().replace('lines."\nmsgstr ""', 'lines."\nmsgstr "Две."'), "utf-8")
    rules.rename(tmp_path / "plugin" / "rules.py")
    assert update() == [{}, {"Two lines.": "Две.", ("A cat", "Cats"): ("", "", "")}]
    written = plugin.read_bytes()
    update()
    assert plugin.read_bytes() == written
