"""New pages from templates. Each place left to the author is marked, and lint reports it."""

import posixpath
import unicodedata
from collections import Counter
from dataclasses import dataclass, field
from enum import StrEnum
from itertools import count

from builder.core.errors import InputError
from builder.core.messages import Message
from builder.core.text import Format, Source, format_of
from builder.drafting.checks import checked_draft_path
from builder.drafting.listing import overview_entry, toctree_entry
from builder.markup.unfinished import unfilled
from builder.pipeline.pasting import described_api, guess_format
from builder.plugins.docstrings.english import signature
from builder.plugins.docstrings.source import is_dotted_name
from builder.plugins.paddle.api_template import api_label, api_page, heading
from builder.plugins.paddle.settings import house_style
from builder.site.site import Site

_TORCH_PAGE = "https://pytorch.org/docs/stable/generated/{}.html"
_UPPER = "__upper"  # keeps `Pad` apart from `pad` on a disk that ignores case


class Kind(StrEnum):
    FUNCTION = "function"
    CLASS = "class"
    MAPPING = "mapping"
    GUIDE = "guide"


@dataclass(frozen=True)
class Template:
    kind: Kind
    name: str  # an API's; for a mapping page the other framework's API; for a guide its path
    counterpart: str = ""  # for a mapping page, the project's own API
    title: str = ""  # for a guide


@dataclass(frozen=True)
class Started:
    path: str  # the page to open
    texts: dict[str, str] = field(default_factory=dict)  # by path; empty if the page is there already
    notice: Message | None = None
    title: str = ""


def source_folders(site: Site) -> list[str]:
    return sorted({site.layout.folder(language) for language in site.layout.codes})


def _dotted(typed: str, example: str) -> str:
    name = unicodedata.normalize("NFKC", typed[:400]).replace("。", ".").strip("\ufeff\u200b` \t\r\n")
    name = name.removesuffix("()")
    if "." not in name or not name.isascii() or not is_dotted_name(name):
        raise InputError(
            "bad-name",
            Message(
                "“{name}” is not an API's full name, such as {example}.", name=name[:80], example=example
            ),
        )
    return name


def _own_api(site: Site, typed: str) -> str:
    package = site.profile.api.package
    if not package:
        raise InputError("no-api", Message("This project has no API pages."))
    name = _dotted(typed, f"{package}.add")
    if not name.startswith(f"{package}."):
        raise InputError("bad-name", Message("The name starts with “{package}.”.", package=package))
    return name


def _existing(path: str) -> Started:
    return Started(path, notice=Message("This page exists already, so here it is."))


def _api(site: Site, template: Template) -> Started:
    name, index = _own_api(site, template.name), site.index("zh")
    stem, suffix = f"{site.profile.api.folder}/{name.replace('.', '/')}", site.layout.suffix("zh")
    described = index.objects.get(name)
    for docname in (stem + suffix, *([described.docname] if described else [])):
        if docname in index.documents:
            return _existing(index.documents[docname])
    label = api_label(site, name)
    if label.lower() in index.labels and name != name.lower():
        stem, label = stem + _UPPER, label + _UPPER
    path = f"{site.layout.folder('zh')}{stem}{suffix}{Format.RST}"
    api = site.api.find_for_page(name)
    text = api_page(site, name, label, api, api.kind == "class" if api else template.kind is Kind.CLASS)
    notice = None if api else site.api.why_absent(name)
    return Started(path, {path: text} | overview_entry(site, path, name, label), notice, name)


def _mapping_folder(site: Site, name: str) -> str:
    """Where the pages of the most closely related APIs are."""
    pattern = house_style(site.profile).mapping_pages
    if pattern is None:
        raise InputError("no-mapping", Message("This project has no mapping pages."))
    pages = [posixpath.split(path) for path in site.scans if pattern.search(path)]
    module = name
    while module := module.rpartition(".")[0]:
        related = [folder for folder, file in pages if file.rsplit(".", 2)[0] == module]
        if related:
            return Counter(related).most_common(1)[0][0]
    if pages:
        return Counter(folder for folder, _ in pages).most_common(1)[0][0]
    return f"{site.layout.folder('zh')}guides/api_difference"


def _mapping(site: Site, template: Template) -> Started:
    theirs = _dotted(template.name, "torch.add")
    ours = _own_api(site, template.counterpart or f"{site.profile.api.package}.{theirs.partition('.')[2]}")
    if known := next((path for path in site.scans if path.endswith(f"/{theirs}{Format.MARKDOWN}")), None):
        return _existing(known)
    api, page = site.api.find_for_page(ours), site.index("zh").objects.get(ours)
    names = [each.name.strip("*/") for each in (api and api.parameters) or ()]
    rows = [
        f"| {unfilled('对应的参数')} | {name} | {unfilled('含义与差异')}。 |"
        for name in (names if api else [unfilled("参数")])
        if name not in ("", "name")
    ]
    live, no_link = site.profile.live_url, unfilled("链接")
    link = f"{live}zh/develop/{page.docname}.html" if live and page else no_link
    their_link = _TORCH_PAGE.format(theirs) if theirs.startswith("torch.") else no_link
    unknown = f"({unfilled('参数列表')})"
    blocks = [
        f"## [ {unfilled('分类') if rows else '无参数'} ]{theirs}",
        f"### [{theirs}]({their_link})",
        f"```python\n{theirs}{unknown}\n```",
        f"### [{ours}]({link})",
        f"```python\n{ours}{signature(api.parameters) if api else unknown}\n```",
        f"{unfilled('用一句话总结两者的差异')}。",
    ]
    if rows:
        blocks += [
            "### 参数映射",
            "\n".join(["| PyTorch | PaddlePaddle | 备注 |", "| --- | --- | --- |", *rows]),
        ]
        rewritten = unfilled("等价的调用；无需转写时删去本节")
        example = f"# PyTorch 写法\n{unfilled('调用')}\n\n# Paddle 写法\n{rewritten}"
        blocks += ["### 转写示例", f"```python\n{example}\n```"]
    path = f"{_mapping_folder(site, theirs)}/{theirs}{Format.MARKDOWN}"
    notice = None if api else site.api.why_absent(ours)
    return Started(path, {path: "\n\n".join(blocks) + "\n"}, notice, theirs)


def _guide(site: Site, template: Template) -> Started:
    path = checked_draft_path(template.name, source_folders(site))
    if format_of(path) not in (Format.RST, Format.MARKDOWN):
        raise InputError("bad-path", Message("A guide's path ends in .md or .rst."))
    if path in site.snapshot.files:
        return _existing(path)
    language, title = site.layout.language(path), " ".join(template.title[:200].split())

    def place(message: Message) -> str:
        return unfilled(message.say(language), language)

    def titled(words: str, level: int) -> str:
        return heading(words, "=-"[level - 1]) if path.endswith(Format.RST) else f"{'#' * level} {words}"

    blocks = [
        titled(title or place(Message("the title")), 1),
        place(Message("what the reader will learn")),
        titled(Message("Steps").say(language), 2),
        place(Message("the steps, each with an example")),
    ]
    return Started(path, {path: "\n\n".join(blocks) + "\n"} | toctree_entry(site, path), title=title)


def place_for_paste(site: Site, text: str, kind: Format | None) -> str:
    """The page of the API that the text describes, or else a free name at the root."""
    kind, package = kind or guess_format(text), site.profile.api.package
    name = described_api(Source(f"paste{kind}", text)) or ""
    if package and name.startswith(f"{package}.") and name.isascii() and is_dotted_name(name):
        return _api(site, Template(Kind.FUNCTION, name)).path
    folder, suffix = site.layout.folder(site.layout.source.code), site.layout.suffix(site.layout.source.code)
    names = (f"{folder}untitled{number or ''}{suffix}{kind}" for number in count())
    return next(path for path in names if path not in site.snapshot.files)


def start_page(site: Site, template: Template) -> Started:
    """For an API that the source has, its own kind counts and not the template's."""
    return {Kind.MAPPING: _mapping, Kind.GUIDE: _guide}.get(template.kind, _api)(site, template)
