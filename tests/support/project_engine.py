"""Small Sphinx projects, held in snapshots and built by the project engine."""

import os
import sys
from functools import cache
from pathlib import Path
from textwrap import dedent

import lxml.html
import pytest

from builder.core.pages import PageInput
from builder.core.text import Source
from builder.engines.project.engine import ProjectEngine
from builder.engines.project.interpreters import given_environment
from builder.engines.project.site_conf import SiteConf
from builder.sources.snapshot import Snapshot


def python_with_sphinx(version):
    if version == 9:
        return Path(sys.executable)
    if not os.environ.get("GALLEY_TEST_OLD_SPHINX"):
        pytest.skip("GALLEY_TEST_OLD_SPHINX is not set")
    return Path(os.environ["GALLEY_TEST_OLD_SPHINX"])


@cache
def environment_with_sphinx(version):
    return given_environment(python_with_sphinx(version))


def project_engine(folder, version=9, sites=None, **options):
    environment = environment_with_sphinx(version)
    return ProjectEngine(folder, sites or {"en": SiteConf("docs/conf.py")}, lambda *_: environment, **options)


def with_files(files, snapshot=None):
    """Text is dedented, and None removes a file."""
    encoded = {path: dedent(text).encode() if isinstance(text, str) else text for path, text in files.items()}
    return (snapshot or Snapshot()).overlaid(encoded)


def edited(snapshot, path, old, new):
    text = snapshot.read(path, 10**6).decode()
    assert old in text
    return snapshot.overlaid({path: text.replace(old, new).encode()})


def render(session, path, language="en"):
    return session.render(PageInput(Source(path, ""), language, "docs/"))


def text_of(html):
    return " ".join(lxml.html.fromstring(html).text_content().split())
