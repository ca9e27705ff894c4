"""Starting the parent, confined, with the policy for its children."""

import json
import os
import socket
from collections.abc import Sequence
from pathlib import Path
from typing import IO

from builder.core.errors import OperatorError
from builder.core.messages import Message
from builder.core.proxies import proxy_variables
from builder.engines.project.interpreters import Environment, library_variables
from builder.sandbox.confinement import missing_confinement
from builder.sandbox.policy import Policy, Secrets
from builder.sandbox.process_tree import AGENT_FOLDER, ProcessTree
from builder.sandbox.system_calls import ProcessRole
from builder.sources.remote import without_credentials

_CERTIFICATES = ("SSL_CERT_FILE", "SSL_CERT_DIR", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "GIT_SSL_CAINFO")


def require_confinement() -> None:
    """No setting overrides this: unlike the built-in engine, this one runs code that a page names."""
    if reason := missing_confinement():
        raise OperatorError(
            "cannot-confine",
            Message(
                "A project's own code runs only in confinement, which this machine cannot give: {reason}. "
                "Use Linux 5.19 or later with Landlock and libseccomp. Without those, a project that is "
                "not trusted can still be served, and `galley lint` can check a checkout.",
                reason=reason,
            ),
        )


def plain_variables(python: Path, home: Path) -> dict[str, str]:
    """All that a project's code finds in its environment. None of Galley's own variables is passed on."""
    return library_variables() | {
        "PATH": f"{python.parent}:{AGENT_FOLDER}/programs:/usr/local/bin:/usr/bin:/bin",
        "HOME": str(home),
        "TMPDIR": str(home),
        "LANG": "C.UTF-8",
        "GIT_CONFIG_NOSYSTEM": "1",
    }


def network_variables() -> dict[str, str]:
    given = {name: os.environ[name] for name in (*_CERTIFICATES, "no_proxy", "NO_PROXY") if os.getenv(name)}
    return given | proxy_variables()


def certificate_paths(variables: dict[str, str]) -> list[Path]:
    return [Path(each) for name in _CERTIFICATES for each in variables.get(name, "").split(":") if each]


def start_parent(
    environment: Environment,
    arguments: Sequence[str],
    *,
    folder: Path,
    jobs: Path,
    readable: Sequence[Path],
    cwd: Path,
    control: socket.socket,
    log: IO[bytes],
    secrets: Secrets,
) -> ProcessTree:
    """Runs the environment's Python with `arguments`. It writes only in `folder` and `jobs`."""
    require_confinement()
    home = folder / "home"
    for each in (home, jobs):
        each.mkdir(parents=True, exist_ok=True)
    # Children inherit the parent's memory, so it must never hold a proxy's password.
    network = {name: without_credentials(value) for name, value in network_variables().items()}
    shared = [*environment.readable, AGENT_FOLDER]
    child = Policy(ProcessRole.CHILD, shared, listable=environment.listable, secrets=secrets).as_json()
    child["parent_writable"] = [str(folder.resolve()), str(jobs.resolve())]
    variables = plain_variables(environment.python, home) | network
    variables |= {
        "GALLEY_CHILD_POLICY": json.dumps(child),
        # Thread pools do not survive a fork, and each thread's buffers count against a child's memory.
        "OMP_NUM_THREADS": "1",
        "OPENBLAS_NUM_THREADS": "1",
    }
    all_readable = [*shared, *readable, *certificate_paths(network)]
    policy = Policy(ProcessRole.PARENT, all_readable, [folder, jobs], environment.listable, secrets)
    command = [str(environment.python), "-I", *arguments]
    return ProcessTree(command, policy, variables=variables, cwd=cwd, stdin=control, output=log)
