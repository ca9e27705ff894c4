"""Let a child execute a changed notebook, though it has no network to reach a Jupyter kernel over.

Only libraries that the project's extensions have already imported are adapted.
"""

from __future__ import annotations

import os
import subprocess
import sys
from typing import Any

_NOT_EXECUTED = "the notebook was not executed, which in a preview needs a Linux with Landlock 9 or later"


def _write_databases_to_the_job() -> None:
    """jupyter-cache keeps one beside the build. SQLite opens files itself, unseen by the overlay."""
    import sqlite3

    connect = sqlite3.connect

    def connect_to_copy(database: Any, *arguments: Any, **options: Any) -> Any:
        if os.path.isfile(database) or os.path.isdir(os.path.dirname(database)):
            try:
                with open(database, "ab") as copy:
                    database = copy.name
            except PermissionError:
                pass  # it can still be read
        return connect(database, *arguments, **options)

    sqlite3.connect = sqlite3.dbapi2.connect = connect_to_copy


def _replace_event_loop() -> None:
    """Jupyter keeps the one that the parent ran notebooks in, whose descriptors the child does not have."""
    import asyncio

    loop = asyncio.new_event_loop()
    asyncio.set_event_loop(loop)
    if remembered := getattr(sys.modules.get("jupyter_core.utils"), "_loop", None):
        remembered.set(loop)


def _reach_kernels_by_unix_sockets() -> None:
    manager = sys.modules["jupyter_client.manager"].KernelManager
    initialise = manager.__init__

    def with_unix_sockets(self: Any, *arguments: Any, **options: Any) -> None:
        # An abstract name, since a path in the job folder may be too long for a socket.
        initialise(self, *arguments, **options | {"transport": "ipc", "ip": f"@{os.urandom(12).hex()}"})

    def in_the_same_group(*arguments: Any, **options: Any) -> Any:
        options["start_new_session"] = False
        return subprocess.Popen(*arguments, **options)

    manager.__init__ = with_unix_sockets
    sys.modules["jupyter_client.launcher"].Popen = in_the_same_group  # type: ignore[attr-defined]
    # Or Jupyter would end a kernel by signalling its group, which is the child's.
    provisioner = sys.modules["jupyter_client.provisioning"].LocalProvisioner
    provisioner.pgid = property(lambda self: None, lambda self, group: None)


def _skip_execution() -> None:
    from sphinx.util import logging

    def execute(client: Any, **options: Any) -> Any:
        logging.getLogger(__name__).warning(_NOT_EXECUTED)
        return client.nb

    def preprocess(preprocessor: Any, notebook: Any, resources: Any = None, km: Any = None) -> Any:
        logging.getLogger(__name__).warning(_NOT_EXECUTED)
        return notebook, resources

    if nbclient := sys.modules.get("nbclient"):  # for MyST-NB
        nbclient.NotebookClient.execute = execute
    if nbconvert := sys.modules.get("nbconvert.preprocessors"):  # for nbsphinx
        nbconvert.ExecutePreprocessor.preprocess = preprocess


def adapt_notebooks(has_unix_sockets: bool) -> None:
    if "jupyter_cache" in sys.modules:
        _write_databases_to_the_job()
    if "jupyter_client.provisioning" not in sys.modules:
        return
    if has_unix_sockets:
        _replace_event_loop()
        _reach_kernels_by_unix_sockets()
    else:
        _skip_execution()
