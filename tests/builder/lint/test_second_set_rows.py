"""Every row of the second set of reported faults, held to the check that the row states."""

import csv
import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from click.testing import CliRunner

from builder.compare.page_diff import diff
from builder.engines.builtin.protocol import Work
from builder.engines.builtin.sphinx_app import sphinx_settings
from builder.pipeline.checking import Checker
from builder.profiles import load_profile
from tests.support.profiles import SITE_PROFILE
from tests.support.sites import links, parsed, site_with
from webapp.cli import main

CHECKS = {}


def row(*numbers):
    def register(check):
        CHECKS.update(dict.fromkeys(numbers, check))

    return register


def files_in(folder):
    return {str(file.relative_to(folder)): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


@dataclass
class Case:
    input: Path
    check: str
    checker: Checker
    scratch: Path

    def __post_init__(self):
        if self.input.is_dir():
            self.files = {path: data for path, data in files_in(self.input).items() if "before/" not in path}
        else:
            language = "en" if "NAME_en" in self.check else "cn"
            self.files = {f"docs/page_{language}{self.input.suffix}": self.input.read_bytes()}
        self.site = site_with(self.files, base={})
        self.pages = sorted(self.site.scans)

    def findings(self, *severities):
        every = [each for path in self.pages for each in self.checker.check(self.site, path).findings]
        return [each for each in every if not severities or each.severity in severities]

    def html(self, name, site=None):
        [path] = [each for each in self.pages if Path(each).stem == name]
        return self.checker.check(site or self.site, path).html

    def hrefs(self, name):
        return [href for _, href in links(self.html(name))]

    def fixed(self):
        return {path: self.checker.check(self.site, path, Work.FIX).fixed.encode() for path in self.pages}

    def fixed_text(self):
        [data] = self.fixed().values()
        return data.decode()

    def write(self, files):
        for path, data in files.items():
            (self.scratch / path).parent.mkdir(parents=True, exist_ok=True)
            (self.scratch / path).write_bytes(data)


@row(35)
def _(case):
    assert "D:\\work资料\\第2批" in case.fixed_text() and "/srv/data/训练集v2/清单.txt" in case.fixed_text()


@row(37)
def _(case):
    found = [each for each in case.findings() if each.path.endswith(".md")]
    assert [each.line for each in found if "percent-encodes" in each.message.en] == [3, 5, 7]
    assert not [each for each in case.findings() if "missing" in each.rule + each.message.en]


@row(39)
def _(case):
    assert case.findings("error", "warning") == []


@row(42)
def _(case):
    places = {(each.path, each.line) for each in case.findings()}
    assert places >= {("docs/local_cn.rst", 6), ("docs/use_cn.rst", 6)}


@row(43, 45, 48, 94)
def _(case):
    *_, page, _links, _to, href = case.check.split()
    assert case.findings() == [] and href in case.hrefs(page)


@row(47)
def _(case):
    assert "page-crashed" not in {each.rule for each in case.findings()}
    assert "画出了顺序" in case.html("a_cn") and "a_cn.html#fig-layers" in case.hrefs("b_cn")


@row(49, 56, 65, 95, 97)
def _(case):
    assert case.findings() == []


@row(55)
def _(case):
    assert 3 in {each.line for each in case.findings("hint")} and case.fixed() == case.files


@row(57)
def _(case):
    git = ["git", "-C", case.scratch, "-c", "user.name=Test", "-c", "user.email=test@example.org"]
    case.write(case.files | files_in(case.input / "before"))
    for command in (["init"], ["add", "."], ["commit", "-m", "Before"]):
        subprocess.run([*git, *command], check=True, capture_output=True)
    case.write(case.files)
    result = CliRunner().invoke(main, ["lint", "--repo", case.scratch, "--base", "HEAD", "--format", "json"])
    assert [(each["path"], each["line"]) for each in json.loads(result.stdout)] == [("docs/demo_cn.rst", 4)]


@row(58)
def _(case):
    assert 4 in {each.line for each in case.findings()}


@row(63)
def _(case):
    assert "a_cn.html#fig-start" in case.hrefs("b_cn")
    assert not {"unknown-label", "dead-link"} & {each.rule for each in case.findings()}


@row(69)
def _(case):
    assert case.fixed() == case.files


@row(71)
def _(case):
    settings = sphinx_settings(load_profile(SITE_PROFILE), "zh")
    conf = "".join(f"{name} = {value!r}\n" for name, value in settings.items())
    case.write(case.fixed() | {"docs/conf.py": conf.encode()})
    command = [sys.executable, "-m", "sphinx", "-qW", "-b", "dummy", "docs", "out"]
    assert subprocess.run(command, cwd=case.scratch).returncode == 0


@row(74)
def _(case):
    assert case.findings("error", "warning") == [] and case.fixed() == case.files


@row(76, 91)
def _(case):
    before = site_with(case.files | files_in(case.input / "before"), base={})
    changes = parsed(diff(case.html("notes_cn", before), case.html("notes_cn")).inline)
    marked = [each.text_content() for each in changes.iter("del", "ins")]
    assert marked and not [text for text in marked if "在固态盘上" in text]


@row(83)
def _(case):
    assert "说明.文档.md" in case.fixed_text() and "一。下载" not in case.fixed_text()


@row(89)
def _(case):
    """No conf.py is used, so one hint says why the substitution is not expanded."""
    [hint] = case.findings()
    assert hint.severity == "hint" and "conf.py" in hint.message.en


@row(96)
def _(case):
    assert case.findings("error") == [] and case.fixed() == case.files


@row(98)
def _(case):
    assert case.findings() == [] and case.fixed() == case.files


def test_every_row_behaves_as_it_states(faults, checker, tmp_path, subtests):
    folder = faults / "second-set"
    with (folder / "expected.tsv").open(encoding="utf-8") as table:
        rows = list(csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE))
    numbered = {int(each["input"].partition("-")[0]): each for each in rows}
    assert numbered.keys() >= CHECKS.keys()
    for number, each in numbered.items():
        with subtests.test(each["input"]):
            CHECKS[number](Case(folder / each["input"], each["check"], checker, tmp_path / str(number)))
