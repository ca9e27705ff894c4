"""The compose file's own commands and environment as plain processes."""

import json
import re
import subprocess
import sys
from contextlib import ExitStack, suppress
from pathlib import Path

import httpx
import yaml

from tests.support.repos import Repo
from tests.support.server import GALLEY, Server, eventually
from tests.support.services import Postgres, Redis, free_port

CHECKOUT = Path(__file__).parents[3]
SERVICES = yaml.safe_load((CHECKOUT / "docker-compose.yml").read_text())["services"]
SECRET = "".join(chr(65 + number * 7 % 26) for number in range(50))


def test_no_service_runs_as_root_lacks_a_health_check_or_has_a_default_secret():
    assert SERVICES.keys() == {"web", "interactive", "bulk", "beat", "redis", "postgres"}
    for name, service in SERVICES.items():
        assert service["user"] not in ("root", "0") and service["healthcheck"]["test"], name
        assert not service.keys() & {"privileged", "cap_add", "container_name"}, name
        for variable, value in service.get("environment", {}).items():
            assert ":?" in value or not re.search("SECRET|PASSWORD|DATABASE", variable), variable


def test_the_image_has_the_programs_that_galley_runs():
    [packages] = re.findall(r"apt-get install (.+)", (CHECKOUT / "Dockerfile").read_text())
    assert {"git", "openssh-client", "postgresql-client"} <= set(packages.split())


def test_the_composed_processes_share_only_broker_database_and_storage(tmp_path):
    repo, port = Repo(tmp_path / "docs.git"), free_port()
    number = repo.pull({f"docs/p{n}.rst": f"页\n==\n\n.. image:: guides/dot.png\n\n{n}\n" for n in range(21)})
    with ExitStack() as stack:
        here = {
            "GALLEY_SECRET_KEY": SECRET,
            "DATABASE_URL": stack.enter_context(Postgres()).url,
            "REDIS_URL": stack.enter_context(Redis()).url,
            "GALLEY_STORAGE_DIR": str(tmp_path / "storage"),
            "GALLEY_LOG_LEVEL": "info",
            "http_proxy": f"http://127.0.0.1:{free_port()}",  # as Docker passes it on, and nobody is there
            "no_proxy": "[::1]",
        }

        def command_of(name, words):
            environment = Server(tmp_path / name, repo.path).env | SERVICES[name]["environment"] | here
            words = [re.sub(r"(0\.0\.0\.0|127\.0\.0\.1):8000", f"127.0.0.1:{port}", word) for word in words]
            return {
                "args": {"galley": GALLEY, "python": [sys.executable]}[words[0]] + words[1:],
                "env": environment,
            }

        def start(name):
            log = stack.enter_context((tmp_path / f"{name}.log").open("w"))
            process = stack.enter_context(
                subprocess.Popen(**command_of(name, SERVICES[name]["command"]), stderr=log)
            )
            stack.callback(process.terminate)

        def healthy(name):
            check = command_of(name, SERVICES[name]["healthcheck"]["test"][1:])
            return subprocess.run(**check, capture_output=True).returncode == 0

        start("web")
        eventually(lambda: healthy("web"))
        client = Server(tmp_path, repo.path)
        client.http = httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=60, trust_env=False)
        assert client.http.get("/healthz").status_code == 503
        for name in ("interactive", "bulk", "beat"):
            start(name)
        eventually(lambda: client.http.get("/healthz").status_code == 200)
        assert healthy("beat")

        preview = client.preview(number)
        assert (preview["status"], len(preview["pages"])) == ("ready", 21)
        [picture] = re.findall(r'src="(/_files/[^"]+)"', client.http.get(preview["pages"][-1]["url"]).text)
        assert client.http.get(picture).content.startswith(b"\x89PNG")
    mirrors = {
        name: len(list((tmp_path / name).glob("data/cache/git/*.git")))
        for name in ("web", "interactive", "bulk")
    }
    assert mirrors == {"web": 0, "interactive": 1, "bulk": 1}
    kinds = set()
    for line in (tmp_path / "bulk.log").read_text().splitlines():
        with suppress(ValueError):
            kinds.add(json.loads(line).get("kind"))
    assert {"previews.build_batch", "operations.expire"} <= kinds


def test_the_deployment_check_is_clean_behind_tls(tmp_path):
    env = Server(tmp_path, "unused").env | {
        "GALLEY_PUBLIC_URL": "https://galley.test",
        "GALLEY_SECRET_KEY": SECRET,
    }
    command = [sys.executable, CHECKOUT / "manage.py", "check", "--deploy", "--fail-level", "WARNING"]
    done = subprocess.run(command, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_a_public_address_is_refused_where_pages_cannot_be_confined(tmp_path):
    old_kernel = "import landlock; landlock.landlock_abi_version = lambda: 0"
    program = f"{old_kernel}; from webapp.cli import main; main()"
    arguments = [sys.executable, "-c", program, "serve", "--bind", "0.0.0.0:0"]
    done = subprocess.run(
        arguments, env=Server(tmp_path, "unused").env, capture_output=True, text=True, timeout=90
    )
    assert done.returncode == 1
    assert "GALLEY_ALLOW_UNCONFINED" in done.stderr
