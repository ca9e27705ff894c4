"""The English page of an API, written from its docstring as autodoc would."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from docutils.utils import column_width

from builder.plugins.docstrings.docstring import DocstringLine
from builder.plugins.docstrings.napoleon import Napoleon
from builder.plugins.docstrings.source import Api, PackageSource
from builder.plugins.docstrings.summary import Parameter
from builder.site.generated import DescribedCode, GeneratedText

_INDENT = "   "
_MEMBER_DIRECTIVES = {"class": "class", "property": "property"}


def generated_label(api_name: str) -> str:
    return "api_" + api_name.replace(".", "_").lower()


def signature(parameters: Sequence[Parameter] | None) -> str:
    if parameters is None:
        return ""
    written = (each.name if each.default is None else f"{each.name}={each.default}" for each in parameters)
    return f"({', '.join(written)})"


def _indented(lines: Sequence[DocstringLine]) -> Iterator[DocstringLine]:
    return (DocstringLine(number, _INDENT + text if text else "") for number, text in lines)


def _description(api: Api, directive: str, name: str, napoleon: Napoleon) -> list[DocstringLine]:
    head = [f".. py:{directive}:: {name}{'' if api.kind == 'property' else signature(api.parameters)}"]
    if directive == "method" and api.kind != "method":
        head.append(f"{_INDENT}:{api.kind}:")
    body = napoleon.as_rst(api.doc, api.kind)
    end = DocstringLine(body[-1].number if body else api.line, "")
    return [*(DocstringLine(api.line, text) for text in [*head, ""]), *_indented(body), end]


def _code_of(api: Api, after: int, count: int) -> DescribedCode:
    return DescribedCode((after + 1, after + count), api.file, api.signature_lines, api.doc_lines)


@lru_cache(maxsize=32)  # the largest class takes a second to write out
def english_page(source: PackageSource, name: str) -> GeneratedText:
    api = source.find_for_page(name)
    if api is None:
        return GeneratedText(None, source.why_absent(name), source.origin)
    title = name.rpartition(".")[2].replace("_", r"\_")
    opening = [f".. _{generated_label(name)}:", "", title, "-" * max(column_width(title), 4), ""]
    lines = [DocstringLine(api.line, text) for text in opening]
    napoleon = Napoleon()
    lines += _description(api, _MEMBER_DIRECTIVES.get(api.kind, "function"), name, napoleon)
    code = [_code_of(api, len(opening), len(lines) - len(opening))]
    elsewhere: dict[int, tuple[str, int]] = {}
    for member in source.members(api.name):
        directive = _MEMBER_DIRECTIVES.get(member.kind, "method")
        described = _description(member, directive, member.name.rpartition(".")[2], napoleon)
        code.append(_code_of(member, len(lines), len(described)))
        if member.file != api.file:  # inherited: the nearest line in this file is the class's own
            elsewhere |= {at: (member.file, line.number) for at, line in enumerate(described, len(lines) + 1)}
            described = [DocstringLine(api.line, line.text) for line in described]
        lines += _indented(described)
    rst = "".join(f"{line.text}\n" for line in lines)
    numbers = tuple(line.number for line in lines)
    return GeneratedText(rst, None, api.origin, api.file, numbers, elsewhere, tuple(code))
