"""Google and NumPy docstrings as RST, by Sphinx's napoleon, with each line traced to its source."""

import re
from collections.abc import Sequence

from builder.apidoc.docstring import Line

# napoleon's patterns take up to cubic time in a line. Paddle's costliest docstring scores under a
# fifth of this, and one that scores more is shown as it is written.
_MOST_WORK = 20_000_000
_LOOK_AHEAD = 12  # lines that napoleon may drop or merge in a row
_WORD = re.compile(r"[^\W_]+")


def _work(text: str) -> int:
    """An upper estimate of the steps that napoleon's patterns take on a line."""
    openers = 1 + sum(map(text.count, "(`<:"))
    longest_run = max(map(len, re.findall(r"\S+|\s+", text)), default=0) if len(text) > 200 else 30
    return len(text) * openers * (openers + longest_run)


def _letters(text: str) -> str:
    return "".join(_WORD.findall(text))


def _traced(made: Sequence[str], doc: Sequence[Line]) -> list[Line]:
    """napoleon keeps the order of lines and their words, and changes the markup around them."""
    written = [(line.number, letters) for line in doc if (letters := _letters(line.text))]
    lines = []
    place, number = 0, doc[0].number
    for text in made:
        if letters := _letters(text):
            for ahead, (candidate, words) in enumerate(written[place : place + _LOOK_AHEAD], place + 1):
                if letters.endswith(words):
                    place, number = ahead, candidate
                    break
        lines.append(Line(number, text))
    return lines


def as_rst(doc: Sequence[Line], kind: str) -> list[Line]:
    # Imported late: a worker that draws no English page need not hold Sphinx.
    from sphinx.ext.napoleon import Config, GoogleDocstring, NumpyDocstring

    if not doc:
        return []
    texts = [line.text for line in doc]
    if sum(map(_work, texts)) > _MOST_WORK:
        opening = [Line(doc[0].number, ".. code-block:: text"), Line(doc[0].number, "")]
        return [*opening, *(Line(number, f"   {text}") for number, text in doc)]
    # Types stay beside their names as text, as on a Chinese page, and cost no look-ups.
    config = Config(
        napoleon_use_param=False,
        napoleon_use_keyword=False,
        napoleon_use_rtype=False,
        napoleon_use_ivar=True,
        napoleon_use_admonition_for_notes=True,
    )
    what = "class" if kind == "class" else "function"
    if any(text.startswith("---") for text in texts):
        texts = NumpyDocstring(texts, config, what=what).lines()  # type: ignore[arg-type]
    return _traced(GoogleDocstring(texts, config, what=what).lines(), doc)  # type: ignore[arg-type]
