from builder.plugins.docstrings import summary
from builder.plugins.docstrings.store import SummaryStore


def test_a_module_whose_parser_was_stopped_from_outside_is_parsed_again(tmp_path, monkeypatch):
    store = SummaryStore(tmp_path)
    stopped = tmp_path / "stopped.py"
    stopped.write_text("import signal\nsignal.raise_signal(signal.SIGTERM)\n")
    with monkeypatch.context() as patch:
        patch.setattr(summary, "__file__", str(stopped))
        assert store.get("blob", lambda: b"def f(): ...", trusted=False).fault == "interrupted"
    assert list(store.get("blob", lambda: b"def f(): ...", trusted=False).names) == ["f"]
