import subprocess
import sys

import pytest
from pydantic import TypeAdapter, ValidationError

import builder
from builder.core import catalogs
from builder.core.errors import Failure
from builder.core.findings import Severity
from builder.core.messages import Message, comma_list, or_list, sentences
from builder.engines import cache

FAILURE = TypeAdapter(Failure)


@pytest.fixture
def plugin_catalog(tmp_path, monkeypatch):
    """Registers a plug-in's Chinese catalog for one test."""

    def register(data):
        (tmp_path / "zh.po").write_bytes(data)
        catalogs.register_catalogs(tmp_path)

    monkeypatch.setattr(catalogs, "_folders", list(catalogs._folders))
    yield register
    catalogs.translations.cache_clear()


def test_values_are_said_in_the_readers_language_and_never_filled_again():
    message = Message("{a} {b} {other}", a=or_list(["{b}", comma_list(["x", "y"])]), b=r"\1 {a} %s")
    assert message.en == r"{b} or x, y \1 {a} %s {other}"
    assert message.say("zh-hans") == r"{b} 或 x、y \1 {a} %s {other}"
    both = sentences(Message("One."), Message("Two."))
    assert (both.en, both.say("zh")) == ("One. Two.", "One.Two.")


def test_a_count_chooses_the_plural():
    assert [Severity.ERROR.counted(count).en for count in (0, 1, 2)] == ["0 errors", "1 error", "2 errors"]
    assert Severity.ERROR.counted(2).say("zh") == "2 个错误"


def test_a_message_is_stored_as_finished_text_by_language():
    failure = Failure("code", Severity.HINT.counted(1))
    stored = FAILURE.dump_python(failure)["message"]
    assert (stored["en"], stored["zh"]) == ("1 hint", "1 个提示")
    assert FAILURE.validate_json(FAILURE.dump_json(failure)) == failure


def test_a_stored_message_keeps_its_texts_and_falls_back_to_english():
    stored = {"code": "code", "message": {"en": "Gone {x}.", "zh": "已删除。"}}
    failure = FAILURE.validate_python(stored)
    assert [failure.message.say(each) for each in ("zh-hans", "ja")] == ["已删除。", "Gone {x}."]
    assert FAILURE.dump_python(failure, exclude_none=True) == stored
    with pytest.raises(ValidationError):
        FAILURE.validate_json('{"code": "code", "message": {"zh": "已删除。"}}')


def test_a_plug_in_adds_translations_but_changes_none_of_the_cores(plugin_catalog):
    entries = [
        'msgid "Too hot."\nmsgstr "太热。"',
        'msgid "Close"\nmsgstr "近"',
        '#, fuzzy\nmsgid "Too cold."\nmsgstr "太热。"',
        'msgid "Too wet."\nmsgstr ""',
    ]
    plugin_catalog("\n\n".join(entries).replace("\n", "\r\n").encode("utf-8-sig"))
    said = [Message(each).say("zh") for each in ("Too hot.", "Close", "Too cold.", "Too wet.")]
    assert said == ["太热。", "关闭", "Too cold.", "Too wet."]


def test_a_changed_translation_outdates_cached_findings(plugin_catalog, tmp_path, monkeypatch):
    monkeypatch.setattr(builder, "__file__", str(tmp_path / "__init__.py"))
    monkeypatch.setattr(cache, "_versions", cache._versions.__wrapped__)
    plugin_catalog(b"")
    before = cache.builder_version()
    plugin_catalog(b'msgid "Too hot."\nmsgstr "Hot."')
    assert cache.builder_version() != before


@pytest.mark.parametrize("data", ['msgid "Close"\nmsgstr "关闭"'.encode("gbk"), b'msgid "Close"\nwhat'])
def test_a_damaged_catalog_is_named(plugin_catalog, data):
    plugin_catalog(data)
    with pytest.raises(ValueError, match=r"zh\.po is not a gettext catalog"):
        Message("Close").say("zh")


def test_english_reads_no_catalog():
    program = (
        "import sys, builder.core.messages as m; m.Message('Close').say('en'); print('babel' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "False\n"
