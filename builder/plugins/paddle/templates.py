"""Paddle's templates: a Chinese API page, and a page that maps a PyTorch API."""

import posixpath
import unicodedata
from collections import Counter

from builder.core.errors import InputError
from builder.core.messages import Message
from builder.core.text import Format
from builder.drafting.templates import ApiNaming, Field, PageTemplate, Started, Template, existing_page
from builder.markup.unfinished import unfilled
from builder.plugins.docstrings.english import signature
from builder.plugins.docstrings.source import docstrings_in, is_dotted_name
from builder.plugins.paddle.api_template import api_label, api_page
from builder.plugins.paddle.overview_entry import overview_entry
from builder.plugins.paddle.settings import house_style
from builder.profiles import Profile
from builder.site.site import Site

_TORCH_PAGE = "https://pytorch.org/docs/stable/generated/{}.html"
_UPPER = "__upper"  # keeps `Pad` apart from `pad` on a disk that ignores case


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
    if "zh" not in site.layout.codes:
        raise InputError("no-api", Message("This template writes Chinese, which this project does not have."))
    name = _dotted(typed, f"{package}.add")
    if not name.startswith(f"{package}."):
        raise InputError("bad-name", Message("The name starts with “{package}.”.", package=package))
    return name


def _api(site: Site, template: Template) -> Started:
    """For an API that the source has, its own kind counts and not the template's."""
    name, index = _own_api(site, template.name), site.index("zh")
    stem, suffix = f"{site.profile.api.folder}/{name.replace('.', '/')}", site.layout.suffix("zh")
    described = index.objects.get(name)
    for docname in (stem + suffix, *([described.docname] if described else [])):
        if docname in index.documents:
            return existing_page(index.documents[docname])
    label = api_label(site, name)
    if label.lower() in index.labels and name != name.lower():
        stem, label = stem + _UPPER, label + _UPPER
    path = f"{site.layout.folder('zh')}{stem}{suffix}{Format.RST}"
    api = docstrings_in(site.api).find_for_page(name)
    text = api_page(site, name, label, api, api.kind == "class" if api else template.kind == "class")
    notice = None if api else docstrings_in(site.api).why_absent(name)
    return Started(path, {path: text} | overview_entry(site, path, name, label), notice, name)


def _mapping_folder(site: Site, name: str) -> str:
    """Where the pages of the most closely related APIs are."""
    pattern = house_style(site.profile).mapping_pages
    assert pattern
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
        return existing_page(known)
    api, page = docstrings_in(site.api).find_for_page(ours), site.index("zh").objects.get(ours)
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
    notice = None if api else docstrings_in(site.api).why_absent(ours)
    return Started(path, {path: "\n\n".join(blocks) + "\n"}, notice, theirs)


def _has_chinese_api(profile: Profile) -> bool:
    may_be_chinese = "zh" in profile.languages or profile.detect_languages or not profile.languages
    return bool(profile.api.package) and may_be_chinese


def _api_fields(profile: Profile) -> list[Field]:
    return (
        [Field("name", Message("The API's full name"), f"{profile.api.package}.add")]
        if _has_chinese_api(profile)
        else []
    )


def _mapping_fields(profile: Profile) -> list[Field]:
    if not _has_chinese_api(profile) or not house_style(profile).mapping_pages:
        return []
    ours = Message("Paddle's API, if named otherwise")
    return [
        Field("name", Message("PyTorch's API"), "torch.abs"),
        Field("counterpart", ours, f"{profile.api.package}.abs", required=False),
    ]


def _api_path(site: Site, name: str) -> str | None:
    package = site.profile.api.package
    is_own = name.startswith(f"{package}.") and name.isascii() and is_dotted_name(name)
    return _api(site, Template("function", name)).path if is_own and "zh" in site.layout.codes else None


TEMPLATES = (
    PageTemplate("function", Message("API function"), _api_fields, _api),
    PageTemplate("class", Message("API class"), _api_fields, _api),
    PageTemplate("mapping", Message("Mapping page"), _mapping_fields, _mapping),
)
API_NAMING = ApiNaming(_api_path, api_label)
