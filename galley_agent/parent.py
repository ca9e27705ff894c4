"""The parent: run conf.py, read what the saved state lacks, then fork a child for each request."""

from __future__ import annotations

import gc
import importlib
import mimetypes
import os
import socket
import sys
import traceback
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Any

import sphinx
import sphinx.cmd.build  # as sphinx-build has, before conf.py can put a `multiprocessing.py` on the path
from sphinx.util.console import nocolor
from sphinx.util.docutils import docutils_namespace, patch_docutils

from galley_agent import wire
from galley_agent.catalogs import forget_removed_catalogs
from galley_agent.child import ChildServer
from galley_agent.confine import fork_confined
from galley_agent.exports import Baseline
from galley_agent.inventory import vocabulary_of
from galley_agent.loaded_site import LoadedSite, describe_error
from galley_agent.managers import keep_managers_in_process
from galley_agent.overlay import Overlay
from galley_agent.packages import modules_in
from galley_agent.shortcuts import speed_up_docutils
from galley_agent.writing import Writer

_FOLDER_SETTINGS = ("templates_path", "html_theme_path", "html_static_path", "html_extra_path")
_LONGEST_REHEARSAL = 0.3  # seconds


def _configuration_files(site: LoadedSite) -> set[str]:
    """conf.py and the local extensions. A change to one of them may change any page."""
    modules = modules_in(site.checkout)
    confdir = str(site.app.confdir)
    packages = tuple(f"{name}." for name in site.app.extensions)
    return {os.path.join(confdir, "conf.py")} | {
        file
        for name, file in modules.items()
        if f"{name}.".startswith(packages) or (confdir != site.checkout and file.startswith(confdir + os.sep))
    }


def _prose_files(site: LoadedSite, opened: set[str]) -> Iterator[str]:
    """Those that are known to be part of the pages, though they are read as Sphinx starts."""
    config = site.app.config
    if contents := getattr(config, "external_toc_path", None):
        yield os.path.join(site.app.srcdir, contents)
    if around_pages := f"{config.rst_prolog or ''}{config.rst_epilog or ''}":
        for path in filter(os.path.isfile, opened):
            with open(path, encoding="utf-8-sig", errors="replace") as file:
                if ".. " in (text := file.read(len(around_pages) + 1).strip()) and text in around_pages:
                    yield path


def _read(site: LoadedSite, setup: dict[str, Any]) -> list[str]:
    changed = {os.path.join(site.checkout, path) for path in setup["changed"]}
    come_or_gone = {os.path.join(site.checkout, path) for path in setup["come_or_gone"]}
    is_reconfigured = not changed.isdisjoint(_configuration_files(site))
    changed |= site.generated.changed
    come_or_gone |= site.generated.come_or_gone
    by_modification_time = site.env.get_outdated_files

    def outdated(config_changed: bool) -> tuple[set[str], set[str], set[str]]:
        if setup["is_complete"] and site.env.all_docs:
            return set(), set(), set()
        added, stale, removed = by_modification_time(config_changed or is_reconfigured)
        return set(added), stale | site.pages_using(changed, come_or_gone), removed

    forget_removed_catalogs(come_or_gone)
    if site.env.all_docs:
        site.builder.compile_update_catalogs()
    else:  # a committed `.mo` is as new as its catalog in a fresh checkout, and may be out of date
        site.builder.compile_all_catalogs()
    return site.read(outdated)


def _import_modules_used(site: LoadedSite) -> None:
    for name in site.modules_used:
        with suppress(Exception, SystemExit):
            importlib.import_module(name)


def _warm_up(site: LoadedSite, pages_read: list[str]) -> None:
    """Whatever is not loaded and compiled here is loaded and compiled again by every child."""
    kinds_read = {os.path.splitext(site.source_of(docname))[1] for docname in pages_read}
    quick = sorted(
        (notes.seconds, name)
        for name, notes in site.notes.items()
        if not (notes.warnings or notes.reads_python)
    )
    richest = {
        os.path.splitext(site.source_of(n))[1]: n for seconds, n in quick if seconds < _LONGEST_REHEARSAL
    }
    site.rehearse({name for kind, name in richest.items() if kind not in kinds_read})
    languages = {each for notes in site.notes.values() for each in notes.code_languages}
    for language in {*languages, site.app.config.highlight_language}:
        site.builder.highlighter.highlight_block("x", language, force=True)
    with suppress(OSError):  # the first guess reads the system's tables, and some are out of reach
        mimetypes.guess_type("a.png")
    for template in ("page.html", "layout.html"):
        with suppress(Exception):  # it is reported when a page needs it
            site.builder.templates.environment.get_template(template)


def _report(site: LoadedSite) -> dict[str, Any]:
    def relative(paths: Any) -> list[str]:
        return sorted(filter(None, map(site.in_repository, paths)))

    documents = site.documents(site.env.all_docs)
    sources = {os.path.join(site.checkout, path) for path, _title in documents.values()}
    modules = set(modules_in(site.checkout).values())
    included = {path for notes in site.notes.values() for path in notes.opened & site.setup_uses.opened}
    configuration, opened = _configuration_files(site), site.setup_uses.opened - sources - modules
    prose = set(_prose_files(site, opened - configuration))
    folders = [each for name in _FOLDER_SETTINGS for each in site.app.config[name]]
    return {
        "sphinx": sphinx.__version__,
        "documents": documents,
        "root_document": site.app.config.root_doc,
        "language": site.app.config.language,
        "vocabulary": vocabulary_of(site),
        "modules": relative(modules),
        "setup_files": relative(opened | configuration),
        "prose_files": relative(prose),
        "read_only_at_start": relative((opened - included - configuration) | prose),
        "theme_folders": relative(os.path.abspath(os.path.join(site.app.confdir, each)) for each in folders),
    }


def _load(control: socket.socket, setup: dict[str, Any], overlay: Overlay) -> ChildServer:
    def step(name: str, page: str = "") -> None:
        wire.send(control, {"step": name, "page": page})

    step("configure")
    site = LoadedSite(setup, overlay)
    step("read")
    site.on_page = partial(step, "read")
    before, known = set(sys.modules), set(site.env.all_docs)
    pages_read = _read(site, setup)
    site.on_page = lambda docname: None
    site.modules_used = list(
        dict.fromkeys([*site.modules_used, *(n for n in sys.modules if n not in before)])
    )
    site.drop_doctrees()
    step("save")
    has_changed = bool(pages_read) or known != set(site.env.all_docs)
    if has_changed:
        site.save()
    _import_modules_used(site)
    # autodoc alters the classes that it documents, so a page would come out differently a second time.
    is_spent = not setup["is_complete"] and any(site.notes[each].reads_python for each in pages_read)
    if not is_spent:
        _warm_up(site, pages_read)
    site.check_consistency()
    writer = Writer(site)
    if has_changed:
        writer.write_search_index(set(pages_read))
    site.drop_doctrees()
    child = ChildServer(site, writer, Baseline.of(site))
    wire.send(control, {"ready": _report(site), "is_spent": is_spent})
    return child


def _reap() -> None:
    with suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass


def _serve(control: socket.socket, folder: str, child: ChildServer) -> None:
    """A request names a job folder and nothing in it, since later children inherit this process's memory."""
    gc.collect()
    gc.freeze()  # or a child's first collection would copy every page of memory
    sys.stdout.flush()
    while True:
        name, descriptors, _, _ = socket.recv_fds(control, wire.FOLDER_NAME_BYTES, 1, socket.MSG_WAITALL)
        if not descriptors:
            return
        _reap()
        job = os.path.normpath(os.fsdecode(name))
        with socket.socket(fileno=descriptors[0]) as connection:
            process_id = fork_confined(job, [folder], descriptors, partial(child.serve, connection, job))
        wire.send(control, {"process_id": process_id})


def run(control: socket.socket, setup: dict[str, Any], overlay: Overlay) -> None:
    nocolor()
    speed_up_docutils()
    keep_managers_in_process()
    confdir = os.path.dirname(os.path.join(setup["folder"], "checkout", setup["conf"]))
    with patch_docutils(confdir), docutils_namespace():
        try:
            child = _load(control, setup, overlay)
        except BaseException as error:  # autosummary raises a group that is no Exception
            traceback.print_exc()
            sys.stdout.flush()
            wire.send(control, {"error": describe_error(error, os.path.join(setup["folder"], "checkout"))})
            return
        _serve(control, setup["folder"], child)
