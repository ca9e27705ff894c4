"""Finding a repository's conf.py, without running it."""

import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache, reduce
from operator import getitem
from pathlib import PurePosixPath

import yaml

from builder.core.errors import InputError, OperatorError
from builder.core.limits import MEGABYTE
from builder.core.messages import Message
from builder.languages import language_named
from builder.sources.snapshot import Snapshot

READ_THE_DOCS_FILES = (".readthedocs.yaml", ".readthedocs.yml", "readthedocs.yaml", "readthedocs.yml")
_DOCS_FOLDERS = {"doc", "docs", "documentation", "source", "sphinx", "manual"}
# Where a conf.py is a test's, an example's or another project's.
_OTHERS_FOLDERS = re.compile(
    r"tests?|testing|roots|fixtures|examples?|samples?|templates?|vendor(ed)?|third.?party|extern(al)?"
    r"|node_modules|site-packages|_?build|\..+|.*\{\{.*"
)
_WITH_LANGUAGE = re.compile(r"(docs?|source|src)[_-](.+)")
_SPHINX_SETTING = re.compile(rb"^(extensions|project|master_doc|root_doc|html_theme)\b", re.MULTILINE)
_MOST_NAMED = 10


@lru_cache(maxsize=32)  # each commit's layout asks, and YAML is slow to parse
def path_in_yaml(text: bytes | str, *keys: str) -> str | None:
    with suppress(yaml.YAMLError, KeyError, TypeError, RecursionError):
        return str(posixpath.normpath(reduce(getitem, keys, yaml.load(text, yaml.BaseLoader))))
    return None


def _named_by_read_the_docs(snapshot: Snapshot) -> str | None:
    for name in READ_THE_DOCS_FILES:
        with suppress(InputError):
            if (
                path := path_in_yaml(snapshot.read(name, MEGABYTE), "sphinx", "configuration")
            ) in snapshot.files:
                return path
    return None


def _is_sphinx(snapshot: Snapshot, path: str) -> bool:
    """Packages have modules called conf too."""
    folder = posixpath.dirname(path)
    if any(posixpath.join(folder, f"index.{suffix}") in snapshot.files for suffix in ("rst", "md")):
        return True
    with suppress(InputError):
        return bool(_SPHINX_SETTING.search(snapshot.read(path, MEGABYTE)))
    return False


def is_anothers(path: str) -> bool:
    return any(_OTHERS_FOLDERS.fullmatch(each.lower()) for each in PurePosixPath(path).parts[:-1])


def _rank(path: str) -> tuple[bool, bool, int]:
    folders = [split_language(each.lower())[0] for each in PurePosixPath(path).parts[:-1]]
    in_docs = not folders or bool(_DOCS_FOLDERS.intersection(folders))
    return is_anothers(path), not in_docs, len(folders)


def _is_language(folder: str) -> bool:
    return bool(re.fullmatch(r"[A-Za-z]{2}([_-][A-Za-z]{2,4}){0,2}", folder) and language_named(folder))


def split_language(folder: str) -> tuple[str, str]:
    """`source_zh_cn` is `source` in Chinese."""
    found = _WITH_LANGUAGE.fullmatch(folder)
    return (found[1], found[2]) if found and _is_language(found[2]) else (folder, "")


def _with_translations(conf: str, candidates: list[str]) -> list[str]:
    """Those whose paths differ from it only in a language's folder, as docs/en and docs/zh_CN do."""

    def pattern(path: str) -> list[str]:
        return ["" if _is_language(part) else split_language(part)[0] for part in path.split("/")]

    return [conf, *(each for each in candidates if each != conf and pattern(each) == pattern(conf))]


def folders_above(path: str) -> Iterator[str]:
    """The nearest first. Each ends in a slash, or is empty."""
    parts = path.split("/")[:-1]
    return ("".join(f"{part}/" for part in parts[:depth]) for depth in range(len(parts), -1, -1))


def conf_paths(given: str) -> list[str]:
    """What `--conf` may stand for: the file or its folder."""
    return [posixpath.normpath(each) for each in (given, posixpath.join(given, "conf.py"))]


def _given(snapshot: Snapshot, given: str) -> str:
    for path in conf_paths(given):
        if path in snapshot.files and posixpath.basename(path) == "conf.py":
            return path
    raise OperatorError(
        "no-conf",
        Message(
            "The repository has no conf.py at {path}. Give --conf its path from the repository's root.",
            path=given,
        ),
    )


def find_conf_files(snapshot: Snapshot, given: str | None = None) -> list[str]:
    """One, or one for each language folder with the main one first. `given` is a file or its folder."""
    found = [path for path in snapshot.files if path == "conf.py" or path.endswith("/conf.py")]
    found.sort(key=lambda path: (_rank(path), "en" not in re.split(r"[/_-]", path), path))
    if named := (_given(snapshot, given) if given else _named_by_read_the_docs(snapshot)):
        return _with_translations(named, found)
    found = [path for path in found if _is_sphinx(snapshot, path)]
    if not found:
        raise OperatorError(
            "no-conf", Message("No conf.py of Sphinx's was found in the repository. Name it with --conf.")
        )
    chosen = _with_translations(found[0], found)
    if rivals := [path for path in found if path not in chosen and _rank(path) == _rank(found[0])]:
        raise OperatorError(
            "several-confs",
            Message(
                "The repository has several Sphinx projects: {paths}. Choose one with --conf.",
                paths=", ".join([found[0], *rivals][:_MOST_NAMED]),
            ),
        )
    return chosen


def own_conf_file(snapshot: Snapshot) -> str | None:
    """The main one, unless it cannot be told or seems to be a test's or an example's."""
    with suppress(OperatorError):
        conf = find_conf_files(snapshot)[0]
        if not is_anothers(conf) or conf == _named_by_read_the_docs(snapshot):
            return conf
    return None
