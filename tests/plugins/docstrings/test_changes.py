from dataclasses import replace

import pytest

from builder.plugins.docstrings.changes import changed_apis
from builder.profiles import ApiSettings, load_profile
from builder.site import NO_API_SOURCE, open_code_pr
from builder.site.generated import page_generator
from tests.support.profiles import SITE_PROFILE

KILN = replace(load_profile(SITE_PROFILE), api=ApiSettings("kiln", "api", "python", "KILN_PR"))
FIRE = 'def fire(pot):\n    """Fires a pot."""\n'


def place_of(source, name, words):
    text = page_generator(KILN).text(source, name)
    return text.place(next(at for at, line in enumerate(text.rst.split("\n"), 1) if words in line))


@pytest.mark.parametrize(
    "docstring",
    [
        '"""Fires a \\\n    pot.\n\n    Sought here.\n    """',
        '"""Fires\\n\\n    a pot.\n\n    Sought here.\n    """',
        'r"""Fires a \\\n    \\nu.\n\n    Sought here.\n    """',
        '"""Fires.\n\n    Returns:\n        Pot: Sought here,\n        - and hot.\n    """',
    ],
    ids=["joined lines", "an escaped line break", "a raw string", "a result that is split"],
)
def test_a_line_of_the_page_is_traced_to_its_line_of_code(source_of, docstring):
    code = f"def fire(pot):\n    {docstring}\n"
    line = next(at for at, text in enumerate(code.split("\n"), 1) if "Sought" in text)
    assert place_of(source_of({"kiln/__init__.py": code}), "kiln.fire", "Sought") == (
        "kiln/__init__.py",
        line,
    )


def test_a_class_that_only_the_release_has_a_stub_for_follows_the_checkout(
    code_repository, source_of, tmp_path
):
    front = "from .core import Pot\nfrom .heat import fire, fire as burn\n"
    stub = 'from .heat import fire\nclass Pot:\n    """A pot."""\n    fire = fire\n'
    release = source_of({"kiln/__init__.py": front, "kiln/heat.py": FIRE, "kiln/core.pyi": stub})
    base = code_repository.push(1, {"kiln/__init__.py": front, "kiln/heat.py": FIRE})
    head = code_repository.push(7, {"kiln/heat.py": "import os\n" + FIRE.replace("Fires", "Bakes")})

    def sides(fallback):
        pairs = ((base, head), (head, base))
        return [
            open_code_pr(code_repository.url, 7, one, KILN, tmp_path / "cache", fallback, other)
            for one, other in pairs
        ]

    before, after = sides(release)
    assert changed_apis(before, after, {"kiln.fire", "kiln.Pot"}) == {
        "kiln.fire": "modified",
        "kiln.Pot": "affected",
    }
    assert place_of(after, "kiln.Pot", "Bakes") == ("python/kiln/heat.py", 3)
    assert [each.path for each in after.changed_files(before)] == ["python/kiln/heat.py"]
    assert changed_apis(*sides(NO_API_SOURCE), {"kiln.fire"}) == {"kiln.fire": "modified"}

    head = code_repository.push(7, {"kiln/heat.py": FIRE + "def (:\n"})
    assert changed_apis(*sides(release), {"kiln.fire", "kiln.Pot"}) == {}
