"""A fix is certain. Whatever the author may have meant is a suggestion, which nothing applies unasked."""

from dataclasses import replace

from pydantic import TypeAdapter

from builder.core.findings import Edit, Finding, Severity
from builder.core.messages import Message
from builder.core.text import Source
from builder.lint import apply_fixes

FINDINGS = TypeAdapter(list[Finding])
EDITS = (Edit(1, 1, 1, 2, "b"),)
FIXABLE = Finding("a.rst", 1, 1, 1, 2, "rule", Severity.ERROR, Message("Wrong."), fix=EDITS)


def test_a_fix_stored_before_there_were_suggestions_is_only_suggested():
    [stored] = FINDINGS.dump_python([FIXABLE], mode="json")
    assert FINDINGS.validate_python([stored]) == [FIXABLE]
    del stored["suggestion"]
    [opened] = FINDINGS.validate_python([stored])
    assert opened == replace(FIXABLE, fix=None, suggestion=EDITS)
    assert opened.as_json()["suggestion"] == FIXABLE.as_json()["fix"] == stored["fix"]
    assert apply_fixes(Source("a.rst", "a"), [opened]) == "a"
    assert FINDINGS.validate_json(FINDINGS.dump_json([FIXABLE, opened])) == [FIXABLE, opened]
