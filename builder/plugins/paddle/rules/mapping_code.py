"""The code on a mapping page: Paddle's signature against the package, and the examples of rewriting."""

import ast
import re
import warnings
from collections.abc import Iterator
from itertools import takewhile

from builder.core.findings import Severity
from builder.core.messages import Message
from builder.core.text import shown
from builder.lint.page import Page, has_han
from builder.lint.rule import Problem, rule
from builder.lint.rules.drift_pair import listed
from builder.markup.document import Block, Kind, Span
from builder.markup.signature import Signature, WrittenParameter
from builder.markup.unfinished import UNFILLED
from builder.plugins.docstrings.lookups import ApiText, english_api
from builder.plugins.paddle.mapping_page import MappingPage
from builder.plugins.paddle.page_kinds import MAPPING_PAGES
from builder.plugins.paddle.rules.mapping_category import COMPOSED, rank_of
from builder.plugins.paddle.rules.mapping_subject import is_for_a_method, mapping_of, namesake_of, subject_of

_LONGEST_EXAMPLE = 200  # lines
_CALLED_ON_THE_CLASS = re.compile(r"(?<![\w.])\w++\.Tensor(?=\.\w++\((?![A-Za-z_]\w*+[,)]))")
_TORCH_CALL = re.compile(r"\btorch\.[\w.]++(?=\()")
_OPENS_ANOTHER = re.compile(r"#++ *+(?:\[|参数映射|转写示例)")
_RESULT = re.compile("返回|输出")


def _names_of(api: ApiText) -> list[str]:
    return [each.name for each in api.parameters or () if each.name not in ("*", "/")]


def unknown_to_the_package(signature: Signature, api: ApiText) -> list[WrittenParameter]:
    names = _names_of(api)
    # With *args, or as a C++ binding's arg0, the real names are hidden.
    if api.parameters is None or signature.unreadable or any(re.match(r"\*|arg\d", name) for name in names):
        return []
    known = {*names, "self", api.receiver}
    return [each for each in signature.parameters or () if each.name not in known and not each.stars]


def _against_the_package(signature: Signature, api: ApiText, origin: str) -> Iterator[Problem]:
    for parameter in unknown_to_the_package(signature, api):
        said = Message(
            "In {origin}, {api} has no parameter {name}.",
            origin=origin,
            api=shown(signature.name),
            name=shown(parameter.name),
        )
        if others := [name for name in _names_of(api) if name not in signature.names and name != "name"]:
            said = Message("{problem} It has {others}.", problem=said, others=listed(others))
        yield Problem(parameter.span, said)


def _method_for(page: Page, function: str) -> str | None:
    """A method of the same name may do something else, as `unfold` does, so their docstrings must agree."""
    name = f"{page.profile.api.package}.Tensor.{function.rpartition('.')[2]}"
    own, method = (page.ask(english_api, each, []).main for each in (function, name))
    return name if name != function and own and method and own.doc == method.doc else None


def _closer_match(page: Page, name: str) -> str | None:
    """The method for a function, or the in-place variant for an API that copies, if PyTorch's is one."""
    if namesake := namesake_of(page):
        function = namesake.replace(".Tensor.", ".")
        if name in {function, namesake.removesuffix("_"), function.removesuffix("_")} - {namesake}:
            return namesake
    subject = subject_of(page) or ""
    is_in_place = subject.endswith("_") and not subject.endswith("__")
    method = _method_for(page, name) if is_for_a_method(page) else None
    in_place = (f"{each}_" for each in (method, name) if each and is_in_place)
    return next((each for each in in_place if page.ask(english_api, each, []).main), method)


@rule(Severity.WARNING, on=MAPPING_PAGES)
def mapping_api(page: Page) -> Iterator[Problem]:
    """Paddle's signature names only parameters that the API has, and a method, or an in-place variant, is
    mapped to Paddle's of that name where there is one. This needs the API source.
    """
    mapping = mapping_of(page)
    if not mapping.ours:
        if mapping.category and rank_of(mapping) == COMPOSED and (namesake := namesake_of(page)):
            said = Message("Paddle has {name}. Could this be mapped to it?", name=shown(namesake))
            yield Problem(mapping.category.span, said, severity=Severity.HINT)
        return
    if len(mapping.ours.signatures) != 1:
        return
    [signature] = mapping.ours.signatures
    if (found := page.ask(english_api, signature.name, [])).main:
        yield from _against_the_package(signature, found.main, found.origin)
    if closer := _closer_match(page, signature.name):
        said = Message("Map this to {name}, which Paddle has too.", name=shown(closer))
        yield Problem(signature.name_span, said)


def _example_blocks(page: Page, mapping: MappingPage, kind: Kind) -> list[Block]:
    """A page may go on to map another overload of the API, which has its own table."""
    if not (heading := mapping.sections.get("examples")):
        return []
    later = (block for block in page.document.blocks if block.start > heading.start)
    own = takewhile(lambda block: not _OPENS_ANOTHER.match(page.text, *block.head), later)
    return [block for block in own if block.kind is kind]


def _syntax_fault(page: Page, block: Block) -> Problem | None:
    """An example is a fragment, so it may be indented at will, or end in a decorator."""
    lines = [page.document.read(line) for line in block.verbatim]
    if any(line.startswith((">>>", "@")) or line.endswith(":") for line in lines):
        return None
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse("\n".join(lines))
    except SyntaxError as error:
        line = block.verbatim[min(error.lineno or 1, len(lines)) - 1]
        return Problem(Span(line.start, line.end), Message("This line of the example is not valid Python."))
    except (ValueError, RecursionError, MemoryError):
        pass  # Python's parser gave up, which says nothing of the example
    return None


@rule(Severity.WARNING, on=MAPPING_PAGES)
def mapping_example(page: Page) -> Iterator[Problem]:
    """An example of rewriting is valid Python, calls the API that the page is for, and calls a method on a
    tensor rather than on the class.
    """
    mapping = mapping_of(page)
    name = mapping.theirs.name.rpartition(".")[2] if mapping.theirs else ""
    for block in _example_blocks(page, mapping, Kind.CODE):
        if block.name != "python" or not 0 < len(block.verbatim) <= _LONGEST_EXAMPLE:
            continue
        if UNFILLED.search(page.text, block.start, block.end):
            continue
        if fault := _syntax_fault(page, block):
            yield fault
        for call in _CALLED_ON_THE_CLASS.finditer(page.text, block.start, block.end):
            yield Problem(Span(*call.span()), Message("Call this method on a tensor, not on the class."))
        calls = list(_TORCH_CALL.finditer(page.text, block.start, block.end))
        # An operator, such as __add__, is not called by its name.
        if calls and not name.startswith("__") and name not in page.text[block.start : block.end]:
            said = Message("This example never calls {name}, which the page is for.", name=shown(name))
            yield Problem(Span(*calls[-1].span()), said)


@rule(Severity.WARNING, on=MAPPING_PAGES, covered_by=("unfilled-place",))
def mapping_example_title(page: Page) -> Iterator[Problem]:
    """Each example's heading names the parameter that it rewrites and says what that does, as in
    “#### out：指定输出”.
    """
    mapping = mapping_of(page)
    names = {name for row in mapping.rows for name in (*row.theirs.names, *row.ours.names)}
    for title in _example_blocks(page, mapping, Kind.TITLE) if names else ():
        words = page.document.read(title.argument).replace("\\", "") if title.argument else ""
        named = re.findall(r"[A-Za-z_]\w*", re.split("[：:]", words)[0], re.ASCII)
        if not named and _RESULT.search(words):
            continue  # it is the result that differs
        if names.isdisjoint(named):
            yield Problem(title.head, Message("This heading names no parameter of the table."))
        elif not has_han(words):
            said = Message("Say what the parameter does, as in “out：指定输出”.")
            yield Problem(title.head, said, severity=Severity.HINT)


RULES = [mapping_api, mapping_example, mapping_example_title]
