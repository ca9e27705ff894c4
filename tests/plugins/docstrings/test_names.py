from concurrent.futures import ThreadPoolExecutor

import pytest

from builder.plugins.docstrings.english import signature

FIRE = 'def fire(pot, /, heat=1.0, *cones, glaze="ash", **more):\n    """Fire a pot."""\n'


def text(api):
    return "\n".join(line.text for line in api.doc)


@pytest.mark.parametrize(
    "files",
    [
        {"kiln/__init__.py": FIRE},
        {"kiln/__init__.py": "from .fire import fire", "kiln/fire.py": FIRE},
        {"kiln/__init__.py": "from kiln.a.b import fire", "kiln/a/b.py": FIRE},
        {
            "kiln/__init__.py": "from .a import *",
            "kiln/a/__init__.py": "from ..b import *",
            "kiln/b.py": FIRE,
        },
        {"kiln/__init__.py": "import kiln.b as oven\nfire = oven.fire", "kiln/b.py": FIRE},
        {"kiln/__init__.py": "from ._c import burn as fire", "kiln/_c.pyi": FIRE.replace("fire(", "burn(")},
        {
            "kiln/__init__.py": "try:\n from .b import fire\nexcept ImportError:\n def fire(): ...",
            "kiln/b.py": FIRE,
        },
        {"kiln/__init__.py": "@overload\ndef fire(pot): ...\n" + FIRE},
        {"kiln/__init__.py": FIRE + "fire = wrapped(fire)\nfire = fire"},
        {"kiln/__init__.py": b"\xef\xbb\xbf" + FIRE.replace("\n", "\r\n").replace("    ", "\t").encode()},
        {"kiln/__init__.py": f"# coding: gbk\n# 窑\n{FIRE}".encode("gbk")},
    ],
)
def test_a_public_name_leads_to_its_definition(source_of, files):
    api = source_of(files).find("kiln.fire")
    assert signature(api.parameters) == "(pot, /, heat=1.0, *cones, glaze='ash', **more)"
    assert text(api) == "Fire a pot."


def test_a_star_import_brings_only_what_is_listed(source_of):
    source = source_of({"kiln/__init__.py": "from .b import *", "kiln/b.py": "__all__ = []\n" + FIRE})
    assert source.find("kiln.fire") is None
    assert source.find("kiln.b.fire")


CLASSES = {
    "kiln/__init__.py": '''
        from dataclasses import dataclass
        from .base import Oven

        class Kiln(Oven):
            """A kiln."""
            def open(self, slowly=True): ...
            @property
            def heat(self):
                """How hot it is."""
            @heat.setter
            def heat(self, value):
                """Set it."""
            @staticmethod
            def cone(number):
                """A cone."""
            def undocumented(self): ...
            def _private(self):
                """Hidden."""
            unbar = open

        @dataclass
        class Glaze:
            """A glaze."""
            colour: str
            coats: int = 2
    ''',
    "kiln/base.py": '''
        class Oven:
            def __init__(self, litres, fuel=None): ...
            def open(self):
                """Open the door."""
            def sweep(self):
                """Sweep it."""
    ''',
}


def test_a_class_takes_its_signature_from_its_constructor_or_fields(source_of):
    source = source_of(CLASSES)
    assert signature(source.find("kiln.Kiln").parameters) == "(litres, fuel=None)"
    assert signature(source.find("kiln.Glaze").parameters) == "(colour, coats=2)"


def test_a_method_inherits_a_docstring_and_keeps_its_own_signature(source_of):
    api = source_of(CLASSES).find("kiln.Kiln.open")
    assert (text(api), signature(api.parameters), api.file) == (
        "Open the door.",
        "(slowly=True)",
        "kiln/base.py",
    )


def test_members_are_the_public_documented_ones_in_source_order(source_of):
    members = source_of(CLASSES).members("kiln.Kiln")
    assert [(each.name, each.kind, text(each)) for each in members] == [
        ("kiln.Kiln.open", "method", "Open the door."),
        ("kiln.Kiln.heat", "property", "How hot it is."),
        ("kiln.Kiln.cone", "staticmethod", "A cone."),
    ]
    assert signature(members[2].parameters) == "(number)"


STAR_MESH = {f"kiln/m{n}.py": "".join(f"from .m{m} import *\n" for m in range(12)) for n in range(12)}
LADDER = "".join(f"class C{n}(C{n + 1}, C{n + 1}, C{n + 2}): ...\n" for n in range(300))


@pytest.mark.parametrize(
    "files",
    [
        {"kiln/__init__.py": "from .a import fire", "kiln/a.py": "from kiln import fire"},
        {"kiln/__init__.py": "from .m0 import *", **STAR_MESH},
        {"kiln/__init__.py": "class fire(b): ...\nclass b(fire): ...\nclass c(c.d): ..."},
        {"kiln/__init__.py": LADDER + "fire = C0"},
        {"kiln/__init__.py": "fire = a0\n" + "".join(f"a{n} = a{n + 1}\n" for n in range(3000))},
        {"kiln/__init__.py": "fire = fire" + ".fire" * 30},
        {"kiln/__init__.py": "import kiln as k\nk = k.k.k\nfire = " + "k." * 35 + "fire"},
        {"kiln/__init__.py": "from " + "." * 50 + " import fire"},
    ],
)
def test_cycles_and_endless_chains_end_as_not_found(source_of, files):
    source = source_of(files)
    assert source.find("kiln.fire.door") is None
    assert source.find("kiln.c.d") is None


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("x = 1\ndef fire(:", "line 2"),
        ("fire = " + "(" * 5000, "nested"),
        ("def fire(a=" + "1+" * 20000 + "1): ...", "Error"),
        (b"\xff\xfe", "line"),
        (b"x\0", "null"),
        ("#" * 3_000_000, "over 2 MB"),
    ],
    ids=["syntax", "brackets", "sum", "encoding", "null", "size"],
)
def test_an_unreadable_module_is_named_and_spoils_no_other(source_of, code, cause):
    source = source_of({"kiln/__init__.py": "from .bad import *", "kiln/bad.py": code, "kiln/b.py": FIRE})
    assert source.find("kiln.fire") is None
    reason = source.why_absent("kiln.fire").en
    assert "kiln/bad.py could not be read" in reason and cause in reason
    assert source.find("kiln.b.fire")


def test_nothing_in_the_package_is_run(source_of, tmp_path):
    source = source_of({"kiln/__init__.py": f"open({str(tmp_path / 'ran')!r}, 'w')\n{FIRE}"})
    assert source.find("kiln.fire")
    assert not (tmp_path / "ran").exists()


def test_threads_share_a_source(source_of):
    source = source_of({"kiln/__init__.py": "", **{f"kiln/m{n}.py": f"{FIRE}# {n}" for n in range(10)}})
    with ThreadPoolExecutor(8) as pool:
        files = list(pool.map(lambda n: source.find(f"kiln.m{n // 8}.fire").file, range(80)))
    assert files == [f"kiln/m{n // 8}.py" for n in range(80)]
