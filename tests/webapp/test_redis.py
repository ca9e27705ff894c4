"""A Redis that hangs, and one behind TLS."""

import os
import subprocess
import sys

import psutil

from tests.support.repos import Repo
from tests.support.server import Server, eventually
from tests.support.services import Redis, free_port, listening, program


def test_work_goes_on_while_redis_hangs_and_the_health_check_tells(tmp_path):
    repo = Repo(tmp_path / "docs.git")
    env = {"GALLEY_WORKER_SILENCE_SECONDS": "10"}
    with Redis() as redis, Server(tmp_path, repo.path, env=env | {"REDIS_URL": redis.url}) as server:
        process = psutil.Process(redis.process.pid)
        process.suspend()
        try:
            health = server.http.get("/healthz")
            assert health.status_code == 503 and "broker" in health.json()["missing"]
            assert server.preview(repo.pull({"docs/a.rst": "页\n==\n"}))["status"] == "ready"
        finally:
            process.resume()
        eventually(lambda: server.http.get("/healthz").status_code == 200)


def test_a_bare_rediss_address_checks_the_certificate(tmp_path):
    key, certificate, port = tmp_path / "key", tmp_path / "certificate", free_port()
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost"
    files = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate]
    subprocess.run([program("openssl"), *request.split(), *files], check=True, capture_output=True)
    options = f"--bind 127.0.0.1 --port 0 --tls-port {port} --tls-auth-clients no"
    command = [
        program("redis-server"),
        *options.split(),
        "--tls-cert-file",
        certificate,
        "--tls-key-file",
        key,
    ]

    def trouble(query):
        script = "from webapp.jobs.messages import broker_trouble; print(broker_trouble())"
        env = os.environ | {
            "DJANGO_SETTINGS_MODULE": "webapp.settings",
            "REDIS_URL": f"rediss://127.0.0.1:{port}/0{query}",
        }
        return subprocess.check_output([sys.executable, "-c", script], env=env, text=True).strip()

    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.DEVNULL) as redis:
        try:
            eventually(lambda: listening(port))
            assert "certificate verify failed" in trouble("")
            assert trouble(f"?ssl_ca_certs={certificate}") == ""
        finally:
            redis.kill()
