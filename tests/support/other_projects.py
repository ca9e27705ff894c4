"""Repositories that have nothing to do with Paddle, and a server's projects made from them alone."""

from tests.support.repos import Repo


def _index(title):
    return f"{title}\n==========\n\n.. toctree::\n\n   install\n"


def _install(title, *paragraphs):
    return f"{title}\n================\n\n" + "\n\n".join(paragraphs) + "\n"


INSTALL = {
    "en": _install("Installing", "Run ``pip install kettle`` in a new folder.", "It needs Python 3.11."),
    "ja": _install(
        "インストール", "新しい場所で ``pip install kettle`` を実行します。", "Python3.11が必要です。"
    ),
    "ar": _install("التثبيت", "شغّل ``pip install kettle`` في مجلد جديد.", "يحتاج إلى Python 3.11."),
}
_HOMES = {"en": _index("Kettle"), "ja": _index("やかん"), "ar": _index("الغلاية")}
_AROUND = {"README.md": "# Kettle\n", "kettle.py": "BOILS_AT = 100\n"}

ENGLISH_ONLY = _AROUND | {
    "docs/conf.py": 'project = "Kettle"\n',
    "docs/index.rst": _HOMES["en"],
    "docs/install.rst": INSTALL["en"],
}


def in_folders(*languages):
    pages = {"index.rst": _HOMES, "install.rst": INSTALL}
    return _AROUND | {
        f"docs/{code}/{name}": texts[code] for code in languages for name, texts in pages.items()
    }


def add_project(server, folder, slug, files):
    repo = Repo(folder / f"{slug}.git", files, branch="main")
    server.galley("project", slug, "--repo", repo.path)
    return repo
