"""The warm parent, a process of its own: it holds Sphinx and no secrets, and forks a child for each page.

The worker starts it with a socket as its standard input, sends the set-up, and then for each page a
job folder's name with one end of a new socket. When the worker has gone, it clears the job folders
whose names begin with its argument, and exits.
"""

import gc
import os
import shutil
import signal
import socket
import sys
import tempfile
import traceback
from contextlib import suppress
from importlib import import_module
from pathlib import Path

from sphinx.highlighting import PygmentsBridge

from builder import lint
from builder.core.catalogs import load_catalogs
from builder.engines.builtin.child import PageBuilder
from builder.engines.builtin.protocol import FOLDER_NAME_BYTES, SETUP, Frame, receive, send
from builder.engines.builtin.sphinx_app import WarmSphinx
from builder.profiles import LANGUAGES
from builder.sandbox.confinement import missing_confinement
from builder.site.questions import QUESTIONS

# A lexer compiles its patterns on first use, which takes longer than a whole page.
_COMMON_LEXERS = (
    "default",
    "python",
    "pycon",
    "text",
    "bash",
    "shell",
    "console",
    "c++",
    "c",
    "yaml",
    "json",
)
# Collecting less often than by default spares most pages a collection.
_ALLOCATIONS_PER_COLLECTION = 50_000


def _warm_up(page_builder: PageBuilder, folder: Path) -> None:
    """Do once what would otherwise be loaded or compiled anew in every child."""
    load_catalogs()
    profile = page_builder.setup.profile
    for language in LANGUAGES:
        for name in ("warm_up.rst", "warm_up.md"):
            page_builder.rehearse(folder, language, name)
    for lexer in _COMMON_LEXERS:
        PygmentsBridge().highlight_block(">>> x = 1", lexer, force=True)
    import_module("urllib.request")  # docutils imports it, with ssl, when a page names a URL
    lint.warm_up(profile)
    for question in QUESTIONS.values():
        _ = question.arguments, question.answers
    missing_confinement()


def _become_child(page_builder: PageBuilder, descriptor: int, folder: Path) -> None:
    try:
        os.chdir(folder)
        page_builder.serve(socket.socket(fileno=descriptor), folder)
    except ConnectionError:
        pass
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(0)


def main() -> None:
    worker = socket.socket(fileno=0)
    setup = SETUP.validate_json(receive(worker)[1])
    with tempfile.TemporaryDirectory(prefix="galley-sphinx-") as folder:
        page_builder = PageBuilder(setup, WarmSphinx(setup.profile, Path(folder)))
        _warm_up(page_builder, Path(folder))
    gc.collect()
    gc.freeze()  # or each collection in a child would copy the parent's memory
    gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # the kernel reaps them
    send(worker, Frame.HELLO, b"")
    while True:
        name, descriptors, _, _ = socket.recv_fds(worker, FOLDER_NAME_BYTES, 1)
        if not descriptors:
            return
        if os.fork() == 0:
            worker.close()
            _become_child(page_builder, descriptors[0], Path(os.fsdecode(name)))
        os.close(descriptors[0])


if __name__ == "__main__":
    with suppress(ConnectionError):
        main()
    for left in Path(tempfile.gettempdir()).glob(f"{sys.argv[1]}*"):
        shutil.rmtree(left, ignore_errors=True)
