"""A Chinese API page in the house style, with all that the API's source can tell already filled in."""

import ast
import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass

from builder.drafting.templates import heading
from builder.lint.rules.drift_facts import PageFacts
from builder.lint.rules.drift_omissions import notes_in
from builder.markup.unfinished import unfilled
from builder.plugins.docstrings.docstring import block_end, dedented, examples
from builder.plugins.docstrings.english import signature
from builder.plugins.docstrings.facts import docstring_facts
from builder.plugins.docstrings.lookups import ApiText
from builder.plugins.docstrings.source import Api, PackageSource, docstrings_in
from builder.plugins.docstrings.summary import Parameter
from builder.plugins.paddle.settings import house_style
from builder.site.site import Site

_NAME_GUIDE = "api_guide_Name"
_TYPE = re.compile(r"[^(:（]{1,200}+[(（](.{1,300}?)[)）] ?(?::|：|-|$)")
_OPTIONAL = re.compile(r"[,，|]? ?\b(?:optional|required)\b(?!\[)", re.IGNORECASE)
_PLAIN_TYPE = re.compile(r"[\w.|,\[\]() ]++", re.ASCII)
_DISPLAYED_FORMULA = re.compile(r" *+\.\. ++math ?::(.*)")


def _escaped(name: str) -> str:
    """RST takes a final underscore for a link, and a star for emphasis."""
    return re.sub(r"\*|_(?!\w)", r"\\\g<0>", name)


def _type_of(parameter: Parameter, facts: PageFacts) -> str:
    """As the docstring gives it, or else the default's."""
    described = facts.described.get(parameter.name.lstrip("*"))
    stated = _TYPE.match(" ".join(described.text.split())) if described else None
    written = _OPTIONAL.sub("", stated[1]).replace("`", "").strip(" ,|") if stated else ""
    if _PLAIN_TYPE.fullmatch(written) and written.count("(") == written.count(")"):
        written = re.sub(r" ?\| ?| or ", "|", written)
        if parameter.default == "None":  # 可选 and the default say so
            written = written.removesuffix("|None")
        return re.sub(r"\b(?:tensor|Variable|LoDTensor)\b(?!\.)", "Tensor", written)
    try:
        value = ast.literal_eval(parameter.default or "None")
    except (ValueError, SyntaxError, TypeError):
        value = None
    return unfilled("类型") if value in (None, ...) else type(value).__name__


def _formulas(api: Api) -> Iterator[str]:
    """TeX needs no translation."""
    for place, line in enumerate(api.doc):
        if opening := _DISPLAYED_FORMULA.match(line.text):
            body = "\n".join(each.text for each in dedented(api.doc[place + 1 : block_end(api.doc, place)]))
            if tex := f"{opening[1].strip()}\n{body}".strip():
                gap = "\n" if tex.startswith(":") else "\n\n"  # options follow the directive at once
                yield f".. math::{gap}{textwrap.indent(tex, '    ')}"


def _copy_lines(api: Api, source: PackageSource) -> list[str]:
    found = list(examples(api.doc, bare=source.conventions.bare_examples))
    chosen = {number: each for number, each in enumerate(found, 1) if each.under_heading}
    if len(chosen) == 1:
        return [f"COPY-FROM: {api.name}"]
    chosen = chosen or dict(enumerate(found, 1))
    return [f"COPY-FROM: {api.name}:{each.name or number}" for number, each in chosen.items()]


@dataclass(frozen=True)
class _Writer:
    site: Site

    def entry(self, parameter: Parameter, facts: PageFacts) -> str:
        name, default = parameter.name.lstrip("*"), parameter.default
        aside = "" if name in facts.described else "，英文没有说明"
        kind, prose = _type_of(parameter, facts), unfilled(f"{name} 的含义{aside}") + "。"
        is_usual_name = (name, default) == ("name", "None") and name in facts.described
        if is_usual_name and _NAME_GUIDE.lower() in self.site.index("zh").labels:
            kind, prose = "str", f"通常不必设置，用法见 :ref:`{_NAME_GUIDE}`。"
        if default is not None:
            literal = default if re.fullmatch(r"None|True|False|-?[\d.e+-]+", default) else f"``{default}``"
            kind, prose = f"{kind}，可选", f"{prose}默认值为 {literal}。"
        return f"    - **{_escaped(parameter.name.removesuffix(name))}{name}** ({kind}) - {prose}"

    def sections(self, api: Api, is_member: bool = False) -> Iterator[str]:
        def section(title: str, body: str) -> str:
            return f"{f'**{title}**' if is_member else heading(title, ':')}\n\n{body}"

        doc = "\n".join(line.text for line in api.doc)
        facts = docstring_facts(ApiText(api.kind, api.parameters, doc, api.receiver))
        yield unfilled("功能描述")
        yield from _formulas(api)
        for _note in notes_in(facts):
            yield f".. note::\n\n    {unfilled('英文中注意事项的译文')}"
        if entries := [self.entry(each, facts) for each in api.parameters or () if each.name.strip("*/")]:
            yield section("参数", "\n".join(entries))
        if "shape" in facts.sections:
            yield section("形状", unfilled("输入和输出的形状"))
        if api.kind != "class" and (not is_member or "returns" in facts.sections):
            yield section("返回", unfilled("返回值的类型和含义"))
        if (copied := _copy_lines(api, docstrings_in(self.site.api))) or not is_member:
            yield section("代码示例", "\n\n".join(copied) or unfilled("代码示例"))

    def methods(self, api: Api) -> Iterator[str]:
        found = (
            docstrings_in(self.site.api).find(f"{api.name}.{name}")
            for name in docstrings_in(self.site.api).own_methods(api.name)
        )
        for place, method in enumerate(filter(None, found)):
            if not place:
                yield heading("方法", ":")
            call = method.name.rpartition(".")[2] + signature(method.parameters or ())
            yield heading(_escaped(call), "'")
            yield from self.sections(method, is_member=True)


def api_label(site: Site, name: str) -> str:
    return house_style(site.profile).api_label_prefix + name.replace(".", "_")


def api_page(site: Site, name: str, label: str, api: Api | None, is_class: bool) -> str:
    """With no `api`, as for one that is not released yet, the parameters too are left to the author."""
    directive = "class" if is_class else "method" if api and api.kind != "function" else "function"
    title = heading(_escaped(name.rpartition(".")[2]), "-")
    parameters = signature(api.parameters) if api else f"({unfilled('参数列表')})"
    blocks = [f".. _{label}:", title, f".. py:{directive}:: {name}{parameters}"]
    if api:
        writer = _Writer(site)
        blocks += [*writer.sections(api), *writer.methods(api)]
    else:
        entry = f"    - **x** ({unfilled('类型')}) - {unfilled('每个参数一项')}。"
        blocks += [unfilled("功能描述"), heading("参数", ":"), entry]
        blocks += [] if is_class else [heading("返回", ":"), unfilled("返回值的类型和含义")]
        blocks += [heading("代码示例", ":"), f"COPY-FROM: {name}"]
    return "\n\n".join(blocks) + "\n"
