"""A guide against its English twin, in any language."""

from dataclasses import replace

import pytest

from builder.profiles import LanguageSettings, load_profile

ENGLISH = """# Firing

Heat the kiln to 1,200 degrees in three steps.

Each step takes 0.5 hours with `slow_ramp`.

```{warning}
The door is hot.
```

## Glazes

| Glaze | Cone |
|---|---|
| Celadon | 10 |
| Raku | 6 |

- Stir it.
- Dip the pot.
- Let it dry.
"""
FRENCH = """# Cuisson

Chauffez le four à 1 200 degrés en 3 étapes.

Chaque étape dure 0,5 heure avec `slow_ramp`.

```{warning}
La porte est chaude.
```

## Émaux

| Émail | Cône |
|---|---|
| Céladon | 10 |
| Raku | 6 |

- Remuez-le.
- Trempez le pot.
- Laissez sécher.
"""


@pytest.fixture
def found(lint):
    languages = {code: LanguageSettings(suffix=f"_{code}") for code in ("en", "fr")}
    profile = replace(load_profile("sphinx"), languages=languages, detect_languages=False)

    def findings(text):
        every = lint(
            text, "docs/kiln_fr.md", {"docs/kiln_en.md": ENGLISH, "docs/conf.py": ""}, profile=profile
        )
        return [(each.rule, each.severity.value, each.line) for each in every]

    return findings


def test_a_faithful_translation_draws_nothing(found):
    assert found(FRENCH) == []


@pytest.mark.parametrize(
    ("right", "wrong", "expected"),
    [
        ("1 200", "1 300", ("drift-number", "warning", 3)),
        ("en 3 étapes", "en quatre étapes", ("drift-number", "hint", 3)),
        ("| 6 |", "| 8 |", ("drift-number", "warning", 16)),
        ("```{warning}\nLa porte est chaude.\n```\n", "", ("drift-note", "warning", 1)),
        ("| Raku | 6 |\n", "", ("drift-item", "warning", 13)),
        ("- Trempez le pot.\n", "", ("drift-item", "warning", 18)),
        ("slow_ramp", "slow_camp", ("drift-name", "warning", 5)),
    ],
)
def test_one_fault_draws_one_finding(found, right, wrong, expected):
    assert right in FRENCH
    assert found(FRENCH.replace(right, wrong)) == [expected]


def test_a_paragraph_that_only_one_side_has_does_not_shift_the_rest(found):
    assert (
        found(FRENCH.replace("Chaque", "Portez toujours des gants épais, et des lunettes.\n\nChaque")) == []
    )


def test_rows_in_another_order_are_not_compared_by_their_place(found):
    celadon, raku = "| Céladon | 10 |\n", "| Raku | 6 |\n"
    assert found(FRENCH.replace(celadon + raku, raku + celadon)) == []
