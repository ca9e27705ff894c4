"""Google and NumPy docstrings as RST, by Sphinx's napoleon, with each line traced to its source."""

import re
from collections.abc import Sequence

from builder.plugins.docstrings.docstring import DocstringLine

# napoleon's patterns take up to cubic time in a line. Past this much work on one page, docstrings are
# shown as they are written. Paddle's costliest page, that of `Tensor`, takes about half of it.
_MOST_WORK = 150_000_000
_LOOK_AHEAD = 12  # lines that napoleon may drop or merge in a row
_WORD = re.compile(r"[^\W_]+")


def _work(text: str) -> int:
    """An upper estimate of the steps that napoleon's patterns take on a line."""
    openers = 1 + sum(map(text.count, "(`<:"))
    longest_run = max(map(len, re.findall(r"\S+|\s+", text)), default=0) if len(text) > 200 else 30
    return len(text) * openers * (openers + longest_run)


def _letters(text: str) -> str:
    return "".join(_WORD.findall(text))


def _traced(made: Sequence[str], doc: Sequence[DocstringLine]) -> list[DocstringLine]:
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
            else:
                # "Type: text" under "Returns:" is split in two, and each part is on that line.
                part = letters.removeprefix("returns").removeprefix("yields")
                for candidate, words in written[place : place + 2] if part else ():
                    if words.startswith(part) or words.endswith(part):
                        number = candidate
                        break
        lines.append(DocstringLine(number, text))
    return lines


class Napoleon:
    """For the docstrings of one page."""

    def __init__(self) -> None:
        self._work = 0

    def as_rst(self, doc: Sequence[DocstringLine], kind: str) -> list[DocstringLine]:
        if not doc:
            return []
        work = self._work + sum(_work(line.text) for line in doc)
        if work > _MOST_WORK:
            opening = [DocstringLine(doc[0].number, ".. code-block:: text"), DocstringLine(doc[0].number, "")]
            return [*opening, *(DocstringLine(number, f"   {text}") for number, text in doc)]
        self._work = work
        return _traced(_converted([line.text for line in doc], kind), doc)


def _converted(texts: list[str], kind: str) -> list[str]:
    # Imported late: a worker that draws no English page need not hold Sphinx.
    from sphinx.ext.napoleon import Config, GoogleDocstring, NumpyDocstring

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
    return GoogleDocstring(texts, config, what=what).lines()  # type: ignore[arg-type]
