"""Finding conf.py and the requirements in a repository's files."""

import json

import pytest

from builder.core.errors import OperatorError
from builder.engines.project.requirements import read_requirements
from builder.site.conf_files import find_conf_files
from builder.sources.snapshot import Snapshot

CONF = "project = 'Pond'"
PROJECT = '[project]\nname = "pond"\ndependencies = ["frog"]\n'
GROUP = '[dependency-groups]\ndocs = ["furo"]\n'
ITSELF = ["--requirements pyproject.toml", ". (optional)"]
POETRY = """
[tool.poetry]
package-mode = false
dependencies = {python = "^3.10", furo = "*", fast = {version = "1", optional = true}}
extras = {quick = ["fast"]}
group.test.dependencies = {pytest = "*"}
group.site = {optional = true, dependencies = {myst-parser = "*"}}
"""
CONDA = """
dependencies: [python=3.12, pip, pandoc, "conda-forge::sphinx=8.1=a_0", numpy >=2,
  pip: [furo, -r more.txt, -e ..]]
"""
FROM_CONDA = [
    "-- sphinx==8.1.* (optional)",
    "-- numpy>=2 (optional)",
    "--requirements more.txt in docs",
    ".",
    "-- furo",
]
TOX = """
[base]
deps = frog
[testenv]
extras = a, b
[testenv:{docs,links}]
deps =
    {[base]deps}
    -r{toxinidir}/r.txt
    docs: furo
    links,!docs: other
"""


def commanding(*commands, rest=""):
    return {".readthedocs.yaml": f"build:\n commands: {json.dumps(commands)}\n{rest}"}


def snapshot_of(files):
    return Snapshot().overlaid({path: text.encode() for path, text in files.items()})


@pytest.mark.parametrize(
    ("paths", "given", "expected"),
    [
        ("docs/conf.py tests/roots/a/conf.py examples/docs/conf.py", None, "docs/conf.py"),
        ("doc/source/conf.py pond/conf.py", None, "doc/source/conf.py"),
        (
            "docs/de/conf.py docs/en/conf.py docs/zh_CN/conf.py",
            None,
            "docs/en/conf.py docs/de/conf.py docs/zh_CN/conf.py",
        ),
        ("docs/conf.py guide/conf.py", "./guide/", "guide/conf.py"),
        ("conf.py docs/conf.py", "docs/conf.py", "docs/conf.py"),
    ],
)
def test_finding_conf(paths, given, expected):
    files = dict.fromkeys(paths.split(), CONF) | {"docs/a/conf.py": "DEBUG = True"}
    assert find_conf_files(snapshot_of(files), given) == expected.split()


def test_read_the_docs_settles_which_conf():
    files = {"docs/api/conf.py": CONF, "docs/user/conf.py": CONF}
    with pytest.raises(OperatorError, match=r"docs/api/conf\.py, docs/user/conf\.py.*--conf"):
        find_conf_files(snapshot_of(files))
    files[".readthedocs.yml"] = "\ufeffsphinx:\r\n  configuration: ./docs/user/conf.py\r\n"
    assert find_conf_files(snapshot_of(files)) == ["docs/user/conf.py"]


@pytest.mark.parametrize("given", [None, "../conf.py", "/etc"])
def test_no_conf(given):
    with pytest.raises(OperatorError, match="--conf"):
        find_conf_files(snapshot_of({"pond/conf.py": "DEBUG = True"}), given)


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({}, []),
        (
            {
                ".readthedocs.yaml": "python:\n install:\n - requirements: r.txt\n"
                " - {method: pip, path: ., extra_requirements: [a, b]}",
                "r.txt": "Sphinx",
                "docs/requirements.txt": "",
            },
            ["--requirements r.txt", ".[a,b]"],
        ),
        (
            {
                ".readthedocs.yaml": "build:\n jobs:\n  install:\n  - pip install -U pip\n"
                "  - pip install -e '.[x]' --group=docs",
                "pyproject.toml": PROJECT + GROUP,
            },
            [".[x]", "--group docs"],
        ),
        (
            {
                ".readthedocs.yaml": "build:\n commands:\n - uv run --group site sphinx-build docs out",
                "pyproject.toml": PROJECT + GROUP + 'site = ["sphinx"]',
            },
            ["--group site", *ITSELF],
        ),
        (
            {
                ".readthedocs.yaml": "python:\n install:\n - {method: uv, command: sync, groups: [docs]}",
                "pyproject.toml": GROUP + "[build-system]",
            },
            ["--group docs", "."],
        ),
        (
            {"docs/requirements.txt": "", "pyproject.toml": PROJECT},
            ["--requirements docs/requirements.txt", *ITSELF],
        ),
        ({"requirements/doc.txt": "", "requirements.txt": ""}, ["--requirements requirements/doc.txt"]),
        ({"requirements.txt": "Sphinx"}, ["--requirements requirements.txt"]),
        (
            {"pyproject.toml": PROJECT + "[project.optional-dependencies]\ndoc = []"},
            ["--requirements pyproject.toml --extra doc", ". (optional)"],
        ),
        ({"setup.py": "setup(extras_require={'docs': ['furo']})"}, [".[docs]"]),
        ({"setup.py": "", "setup.cfg": "[options.extras_require]\ndocs = furo"}, [".[docs]"]),
        (
            {"pyproject.toml": '[tool.poetry.group.docs.dependencies]\na = "^7.1"\nb = "^0.3.1"\nc = "*"'},
            ["-- a>=7.1,<8 b>=0.3.1,<0.4 c"],
        ),
        (
            {
                "pyproject.toml": '[tool.poetry.dependencies]\na = {git = "https://a.test/a", tag = "v1"}\n'
                'b = {path = "lib/b"}\nc = {version = "1 || 2", python = "<3.9"}'
            },
            ["-- a @ git+https://a.test/a@v1 ./lib/b c ; python_version < '3.9'"],
        ),
        ({"pyproject.toml": POETRY}, ["-- furo"]),
        (
            commanding("pipx install poetry", "V=$P poetry install") | {"pyproject.toml": POETRY},
            ["-- pytest (optional)", "-- furo"],
        ),
        (
            commanding("poetry install --with site --without test -E quick") | {"pyproject.toml": POETRY},
            ["-- myst-parser", "-- furo fast==1"],
        ),
        (
            commanding("poetry export --with site >r.txt", rest="python: {install: [requirements: r.txt]}")
            | {"pyproject.toml": POETRY},
            ["-- myst-parser", "-- furo"],
        ),
        (
            commanding("uv export --group docs -o r.txt; pip install -r r.txt") | {"pyproject.toml": GROUP},
            ["--group docs"],
        ),
        (
            commanding("pip-compile r.in -o r.txt", "uv pip sync r.txt") | {"r.in": "furo"},
            ["--requirements r.in"],
        ),
        (commanding("uv sync") | {"pyproject.toml": GROUP + 'dev = ["sphinx"]'}, ["--group dev"]),
        (
            commanding("uv sync") | {"pyproject.toml": GROUP + 'a = []\n[tool.uv]\ndefault-groups = "all"'},
            ["--group docs", "--group a (optional)"],
        ),
        (commanding("uv sync --only-group docs") | {"pyproject.toml": GROUP + "dev = []"}, ["--group docs"]),
        (
            commanding("uv run --with 'furo>1,<9,a[b,c]' sphinx-build -E docs out")
            | {"pyproject.toml": PROJECT},
            [*ITSELF, "-- furo>1,<9 (optional)", "-- a[b,c] (optional)"],
        ),
        (
            commanding(
                "cd docs && pip install -r r.txt ..", "pip install -r r.txt", "cd cloned; pip install ./a"
            )
            | {"docs/r.txt": "furo", "r.txt": ""},
            ["--requirements r.txt in docs", ".", "--requirements r.txt"],
        ),
        (
            commanding("pip install .", "make -C docs install") | {"docs/requirements.txt": ""},
            [".", "--requirements docs/requirements.txt (optional)"],
        ),
        (
            commanding("pip install .") | {"setup.cfg": "[options.extras_require]\ndocs = a"},
            [".", ".[docs] (optional)"],
        ),
        ({"docs/environment.yml": CONDA}, FROM_CONDA),
        (
            {
                ".readthedocs.yaml": "conda: {environment: docs/e.yml}\npython: {install: [path: lib]}",
                "docs/e.yml": CONDA,
            },
            [*FROM_CONDA, "./lib"],
        ),
        (
            commanding("pip install tox", "tox -e docs") | {"tox.ini": TOX},
            ["--requirements r.txt", "-- frog furo", ".[a,b]"],
        ),
        ({"pyproject.toml": '[tool.tox.env.docs]\ndeps = ["furo"]'}, ["-- furo"]),
        (
            commanding("hatch run site:build")
            | {
                "pyproject.toml": "[project.optional-dependencies]\na = []\n"
                '[tool.hatch.envs.site]\nfeatures = ["a"]'
            },
            ["--requirements pyproject.toml --extra a", ". (optional)"],
        ),
        ({"docs/requirements.in": ""}, ["--requirements docs/requirements.in"]),
    ],
)
def test_what_is_installed(files, expected):
    steps = read_requirements(snapshot_of(files), "docs/conf.py").steps
    shown = [
        " ".join(each.arguments) + f" in {each.folder}" * bool(each.folder) + " (optional)" * each.optional
        for each in steps
    ]
    assert shown == [*expected, "sphinx"]


def test_every_file_that_the_requirements_lead_to_counts():
    files = {
        "docs/requirements.txt": "\ufeff-r more.txt\r\n-e ..[x]\r\n",
        "docs/more.txt": "-c ../pins.txt\n-r requirements.txt",
        "pins.txt": "",
        "setup.py": "setup(install_requires=open('reqs/base.txt').readlines())",
        "reqs/base.txt": "",
    }
    assert read_requirements(snapshot_of(files | {"other.txt": ""}), "docs/conf.py").files == files.keys()


@pytest.mark.parametrize("path", [".readthedocs.yaml", "pyproject.toml"])
def test_a_file_that_cannot_be_parsed_is_named(path):
    with pytest.raises(OperatorError, match=f"{path} cannot be read"):
        read_requirements(snapshot_of({path: "a: [b"}), "docs/conf.py")
