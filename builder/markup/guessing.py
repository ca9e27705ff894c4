"""What a text that has no file name is."""

import re
from collections.abc import Sequence

from builder.core.text import Format, Source
from builder.markup.scan import scan_page

_FENCE = re.compile(r"[ \t]*+(`{3,}+|~{3,}+(?=\S))([^`]*)")
_FRONT_MATTER = re.compile(r"---\n[\w-]++:")
_UNDERLINED_TITLE = re.compile(
    r"(?:\A|\n\n|[=*#~-]\n)(?!#{1,6} ) ?\S.*+\n([=:~^*#+\"'-])\1{2,}+[ \t]*+$", re.M
)
_HASH_TITLE = re.compile(r"^#{1,6}[ \t]++\S", re.M)
_RST_BLOCK = re.compile(r"^[ \t]*+\.\.[ \t]*+(?:_[^\n:]{1,200}:|[\w:|-]{1,60}? ?::|\|)", re.M)
_MYST_BLOCK = re.compile(r"^(?:`{3,}+|:{3,}+)\{[\w:-]{1,60}\}|^\([^()\n]{1,200}\)=$", re.M)
_RST_INLINE = re.compile(r":\w{1,20}:`|>`_|::$|^\+[-=]{2}", re.M)
_MARKDOWN_INLINE = re.compile(r"^[ \t]*+```|\]\([^()\s]{1,500}\)|^\$\$|^\|? ?:?-{3,}+:? ?\||\w\}`", re.M)
_BLOCK_WEIGHT = 3
_SAMPLE = 20_000


def _outside_fences(text: str) -> str:
    """Without what Markdown's fences hold, which may be code in any language, RST included."""
    kept: list[str] = []
    held: list[str] = []
    fence = ""
    for line in text.split("\n"):
        if not fence:
            kept.append(line)
            fence = opening[1] if (opening := _FENCE.fullmatch(line)) else ""
        elif line.strip().startswith(fence) and not line.strip().strip(fence[0]):
            fence, held = "", []
        else:
            held.append(line)
    return "\n".join(kept + held)


def guess_format(text: str, macros: Sequence[str] = ()) -> Format:
    """By its titles and directives. Markdown's links and fences count only where it has neither, since
    they are also the commonest mistakes in RST. A line that starts with one of `macros` is a directive.
    """
    sample = Source("", text[:_SAMPLE]).text.lstrip("\n")
    if sample.lstrip().startswith("{") and '"cells"' in sample:
        return Format.NOTEBOOK
    if _FRONT_MATTER.match(sample):
        return Format.MARKDOWN
    sample = _outside_fences(sample)
    underlined, hashed = (
        [title.start() for title in pattern.finditer(sample)] for pattern in (_UNDERLINED_TITLE, _HASH_TITLE)
    )
    blocks = _RST_BLOCK.findall(sample)
    blocks += [line for line in sample.split("\n") if line.startswith(tuple(macros))]
    rst, markdown = len(underlined), len(hashed) + _BLOCK_WEIGHT * len(_MYST_BLOCK.findall(sample))
    if hashed and not (underlined and underlined[0] < hashed[0]):
        markdown += _BLOCK_WEIGHT  # the page's own title
        blocks = [each for each in blocks if not each.startswith("    ")]  # those are Markdown's code
    elif underlined:
        rst += _BLOCK_WEIGHT
    rst += _BLOCK_WEIGHT * len(blocks)
    if rst == markdown:
        rst, markdown = len(_RST_INLINE.findall(sample)), len(_MARKDOWN_INLINE.findall(sample))
    return Format.MARKDOWN if markdown > rst else Format.RST


def described_api(source: Source) -> str | None:
    return next((each.name for each in scan_page(source).objects if each.kind != "module"), None)
