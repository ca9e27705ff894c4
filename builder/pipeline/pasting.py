"""Pasted text as a page of a site."""

import posixpath
import re

from builder.core.errors import InputError
from builder.core.limits import Limits
from builder.core.messages import Message
from builder.core.pages import PageInput
from builder.core.text import Format, Source, can_name_a_file, format_of
from builder.markup.scan import scan_page
from builder.site.site import Site
from builder.sources.snapshot import too_large

_FENCE = re.compile(r"[ \t]*+(`{3,}+|~{3,}+(?=\S))([^`]*)")
_FRONT_MATTER = re.compile(r"---\n[\w-]++:")
_UNDERLINED_TITLE = re.compile(
    r"(?:\A|\n\n|[=*#~-]\n)(?!#{1,6} ) ?\S.*+\n([=:~^*#+\"'-])\1{2,}+[ \t]*+$", re.M
)
_HASH_TITLE = re.compile(r"^#{1,6}[ \t]++\S", re.M)
_RST_BLOCK = re.compile(r"^[ \t]*+\.\.[ \t]*+(?:_[^\n:]{1,200}:|[\w:|-]{1,60}? ?::|\|)|^COPY-FROM", re.M)
_MYST_BLOCK = re.compile(r"^(?:`{3,}+|:{3,}+)\{[\w:-]{1,60}\}|^\([^()\n]{1,200}\)=$", re.M)
_RST_INLINE = re.compile(r":\w{1,20}:`|>`_|::$|^\+[-=]{2}", re.M)
_MARKDOWN_INLINE = re.compile(r"^[ \t]*+```|\]\([^()\s]{1,500}\)|^\$\$|^\|? ?:?-{3,}+:? ?\||\w\}`", re.M)
_BLOCK_WEIGHT = 3
_SAMPLE = 20_000
_LONGEST_PATH = 500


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


def guess_format(text: str) -> Format:
    """By its titles and directives. Markdown's links and fences count only where it has neither, since
    they are also the commonest mistakes in RST.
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


def checked_text(text: str, limits: Limits) -> str:
    if len(text) > limits.page_bytes or len(text.encode(errors="replace")) > limits.page_bytes:
        raise too_large(Message("The text"), limits.page_bytes)
    if bad := re.search("[\0\ud800-\udfff]", text):
        line = text.count("\n", 0, bad.start()) + 1
        raise InputError(
            "not-text",
            Message(
                "Line {line} holds U+{code_point}, which is not text. Save the file as UTF-8.",
                line=line,
                code_point=f"{ord(bad[0]):04X}",
            ),
        )
    return text


def checked_path(typed: str) -> str:
    """A path in the repository, as typed on any system."""
    path = posixpath.normpath(typed.lstrip("\ufeff\u200b").strip().replace("\\", "/"))
    if f"{path}/".startswith(("/", "../")) or not can_name_a_file(path) or len(path) > _LONGEST_PATH:
        raise InputError(
            "bad-path",
            Message("The path must stay inside the repository, such as docs/guides/start_cn.md."),
        )
    return path


def checked_page_path(typed: str) -> str:
    if not format_of(path := checked_path(typed)):
        raise InputError(
            "bad-path",
            Message("A page's path ends in .rst, .md or .ipynb."),
        )
    return path


def pasted_page(site: Site, text: str, path: str, kind: Format | None) -> tuple[Site, PageInput]:
    """With a path, the text takes that file's place in the tree. With none, it stands at the root."""
    has_repository = bool(site.snapshot.files)
    if not path:
        folder = site.layout.folder("zh")
        source = Source(f"{folder}paste{kind or guess_format(text)}", text)
        return site, PageInput(source, "zh", folder, placed=False, has_repository=has_repository)
    path = site.layout.stored_path(path)
    site = site.overlaid({path: text.encode()})
    language = site.layout.language(path)
    folder = site.layout.folder(language) if site.layout.is_page(path) else ""
    return site, PageInput(Source(path, text), language, folder, has_repository=has_repository)


def described_api(source: Source) -> str | None:
    return next((each.name for each in scan_page(source).objects if each.kind != "module"), None)
