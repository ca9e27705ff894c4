"""Runs a `galley` command in a fork of a process that has done its imports, which are most of its time."""

import multiprocessing
import os
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

_context = multiprocessing.get_context("forkserver")
# None of these reads a setting.
_context.set_forkserver_preload(
    [
        "builder.pipeline",
        "builder.drafting",
        "celery.app",
        "django.contrib.admin",
        "django.test",
        "httpx",
        __name__,
    ]
)


def _run(env, folder, arguments):
    os.environ.clear()
    os.environ.update(env)
    os.chdir(folder)
    from click.testing import CliRunner

    from webapp.cli import main

    done = CliRunner().invoke(main, arguments, catch_exceptions=False)
    return done.exit_code, done.stdout, done.stderr


def run_preloaded(env, arguments):
    with ProcessPoolExecutor(1, _context) as pool:
        code, output, errors = pool.submit(_run, env, Path.cwd(), arguments).result()
    assert code == 0, errors
    return output
