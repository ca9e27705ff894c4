"""Page texts in SQLite's full-text index. It holds every version that was searched, each under its key."""

import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from builder.search.texts import PageText
from builder.search.words import folded, words_of

# The ascii tokenizer only splits at the spaces that `words_of` has put in.
_SCHEMA = """
    CREATE TABLE IF NOT EXISTS texts (id INTEGER PRIMARY KEY, key TEXT UNIQUE, title TEXT, body TEXT);
    CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5(body, content='', tokenize='ascii');
    CREATE TABLE IF NOT EXISTS names (last_part TEXT, name TEXT, anchor TEXT, key TEXT);
    CREATE INDEX IF NOT EXISTS names_by_last_part ON names (last_part);
"""


class TextIndex:
    """Whoever opens it holds its lock. Any method raises `sqlite3.DatabaseError` if the file is damaged."""

    def __init__(self, file: Path) -> None:
        self._database = sqlite3.connect(file)

    def close(self) -> None:
        self._database.close()

    def keys(self) -> set[str]:
        self._database.executescript(_SCHEMA)
        return {key for (key,) in self._database.execute("SELECT key FROM texts")}

    def add(self, texts: Iterable[tuple[str, PageText]]) -> None:
        with self._database as database:
            for key, text in texts:
                values = (key, text.translated_title, text.body)
                row = database.execute("INSERT INTO texts VALUES (NULL, ?, ?, ?)", values).lastrowid
                words = " ".join(words_of(text.body))
                database.execute("INSERT INTO words (rowid, body) VALUES (?, ?)", (row, words))
                names = [(_last_part(name), name, anchor, key) for name, anchor in text.names.items()]
                database.executemany("INSERT INTO names VALUES (?, ?, ?, ?)", names)

    def translated_titles(self) -> dict[str, str]:
        return dict(self._database.execute("SELECT key, title FROM texts WHERE title != ''"))

    def body(self, key: str) -> str:
        [(body,)] = self._database.execute("SELECT body FROM texts WHERE key = ?", (key,))
        return str(body)

    def describing(self, name: str) -> list[tuple[str, str, str]]:
        """The key, full name and anchor of each API whose name ends so, the shortest first."""
        query = "SELECT key, name, anchor FROM names WHERE last_part = ? ORDER BY length(name), name"
        rows = self._database.execute(query, (_last_part(name),))
        return [row for row in rows if f".{folded(row[1])}".endswith(f".{folded(name)}")]

    def holding(self, phrases: Sequence[Sequence[str]], unfinished: bool) -> Iterator[str]:
        """The keys of the texts that have every phrase, best first. The last word may be `unfinished`."""
        wanted = " ".join('"' + " ".join(words) + '"' for words in phrases) + "*" * unfinished
        query = "SELECT key FROM words JOIN texts ON id = words.rowid WHERE words MATCH ? ORDER BY rank"
        return (key for (key,) in self._database.execute(query, (wanted,)))


def _last_part(name: str) -> str:
    return folded(name).rpartition(".")[2]
