"""The table of a mapping page, against its signatures and the format guide's stock wording."""

import math
import re
from collections.abc import Iterator

from builder.core.findings import Severity
from builder.core.messages import Message
from builder.core.text import shown
from builder.lint.page import Page
from builder.lint.rule import Problem, rule
from builder.markup.document import Span
from builder.markup.replacements import Replacement, insert
from builder.markup.signature import WrittenParameter
from builder.plugins.docstrings.lookups import english_api
from builder.plugins.paddle.mapping_page import MappedApi, MappingCell, MappingPage, MappingRow
from builder.plugins.paddle.page_kinds import MAPPING_PAGES
from builder.plugins.paddle.rules.api_parameters import full_stop
from builder.plugins.paddle.rules.mapping_code import unknown_to_the_package
from builder.plugins.paddle.rules.mapping_subject import (
    mapping_of,
    parameters_of,
    parameters_of_the_function,
    receiver_of,
)

_HEADER = (("PyTorch",), ("PaddlePaddle", "Paddle"), ("备注",))
_CENTRE = re.compile(r"<center> *+((?:(?!</?center>).)*?) *</center>")
_WHAT_TO_DO = re.compile("转写|删除")
_ABSENT = re.compile(r"无此参数")
_HOW_TO_SET = re.compile("Paddle|保持默认|设置|转写")
_WHY_DELETE = re.compile("影响|无需|不需|用不到|无用|兼容")
_DEFAULTS_DIFFER = re.compile("默认值不(?:一致|同|一样)|Paddle ?无默认值|[Tt]orch ?无默认值")
_HOW_TO_MATCH = re.compile("设置|设为|保持|转写|指定|需")
_SAYS_NOTHING = re.compile("(?:表示)?(?:输入|其他)?的?参数[。，]")
_TAKES_LESS = re.compile(
    r"Paddle ?(?:[仅只](?:支持|能|可)|暂?不支持)|[Tt]orch ?[是为][^。]{1,60}类型?，\s?Paddle ?[是为]"
)
# Other defaults may be two spellings of one value, as 1 and (1, 1) are, or 'constant' and 'zeros'.
_PLAIN_VALUE = re.compile(r"True|False|-?[0-9]{1,20}+(?:\.[0-9]{0,40}+)?(?:e-?[0-9]{1,2})?")
_OF_DEFAULTS = re.compile("默认|缺省|转写|设置|设为")
_DIFFERS = re.compile("不一致|不同|转写|相反|Paddle")


@rule(Severity.WARNING, on=MAPPING_PAGES)
def mapping_empty_cell(page: Page) -> Iterator[Problem]:
    """No cell is left empty. A parameter that one side lacks is a “-”, and every row has a remark."""
    mapping = mapping_of(page)
    lines = mapping.table.lines[2:] if mapping.table else ()
    for row, line in zip(mapping.rows, lines, strict=True):
        empty = [cell for cell in (row.theirs, row.ours, row.remark) if not cell.text]
        if empty:
            at, end = empty[0].span
            padding = Span(page.text.rfind("|", line.start, at) + 1, at)
            lone = len(empty) == 1 and empty[0] is not row.remark and at == end and padding.start > 0
            dash = " - ".ljust(at - padding.start)
            fix = [Replacement(padding, dash)] if lone else None
            # Unless the remark says so, the name may have been forgotten.
            yield Problem(Span(line.start, line.end), fix=fix, certain=bool(_ABSENT.search(row.remark.text)))


def _misspelt_in_signature(page: Page, ours: MappedApi, rows: list[MappingRow]) -> set[str]:
    """Where the package bears the table out, the names that differ. `mapping-api` reports the signature."""
    signature, listed = ours.signatures[0], {name for row in rows for name in row.ours.names}
    if len(ours.signatures) > 1 or listed <= set(signature.names):
        return set()
    if not (api := page.ask(english_api, signature.name, []).main):
        return set()
    wrong = {each.name for each in unknown_to_the_package(signature, api)} - listed
    right = listed.intersection(each.name for each in api.parameters or ()).difference(signature.names)
    return wrong | right if wrong and right else set()


def _against(
    parameters: dict[str, WrittenParameter],
    cells: list[MappingCell],
    exempt: set[str | None],
    whose: str,
    table: Span,
) -> Iterator[Problem]:
    listed = {name for cell in cells for name in cell.names}
    absent = [
        each
        for name, each in parameters.items()
        if name not in listed and name not in exempt and not each.stars
    ]
    if not any(each.stars == "**" or each.name == "kwargs" for each in parameters.values()):
        for cell in cells:
            if (
                cell.text.isascii()
                and len(cell.names) == 1
                and cell.names[0] not in parameters
                and cell.names != ["self"]
            ):
                name = shown(cell.names[0])
                said = Message("The {whose} signature has no parameter {name}.", whose=whose, name=name)
                if absent:  # most likely the same parameter under two names
                    other = shown(absent.pop(0).name)
                    said = Message("{problem} It has {other}, which has no row.", problem=said, other=other)
                yield Problem(cell.span, said)
    for each in absent:
        yield Problem(table, Message("The table has no row for {name}.", name=shown(each.name)))


def _of_the_function(mapping: MappingPage, parameters: list[WrittenParameter]) -> Iterator[Problem]:
    """Each is reported on its row, or else in the signature."""
    cells = {row.theirs.text: row.theirs for row in mapping.rows}
    for parameter in parameters:
        if parameter.name == "input":
            said = Message("A method has no parameter input: it is called on that tensor.")
        else:
            said = Message("Only PyTorch's function has the parameter out, not the method.")
        yield Problem(cells.get(parameter.name, parameter).span, said)


@rule(Severity.WARNING, on=MAPPING_PAGES)
def mapping_rows(page: Page) -> Iterator[Problem]:
    """The table lists the parameters of both signatures. It leaves out Paddle's “name”, and the first
    parameter of a function that a method maps to. A method has no row for the tensor that it is called on.
    """
    mapping = mapping_of(page)
    if not mapping.table or not mapping.rows:
        return
    table = mapping.table.head
    if (theirs := parameters_of(mapping.theirs)) is not None:
        foreign = parameters_of_the_function(page)
        yield from _against(
            theirs, [row.theirs for row in mapping.rows], {"self", *foreign}, "PyTorch", table
        )
        yield from _of_the_function(mapping, [theirs[name] for name in sorted(foreign)])
    receiver = page.derived(receiver_of)
    if mapping.ours and (ours := parameters_of(mapping.ours)) is not None:
        # One row would serve a parameter that both have, so its lack is reported once.
        rowless = (theirs or {}).keys() - {name for row in mapping.rows for name in row.theirs.names}
        misspelt = _misspelt_in_signature(page, mapping.ours, mapping.rows)
        cells = [row.ours for row in mapping.rows if misspelt.isdisjoint(row.ours.names)]
        yield from _against(ours, cells, {"self", "name", receiver, *rowless, *misspelt}, "Paddle", table)
    for row in mapping.rows:
        if row.theirs.is_dash and row.ours.names in (["name"], [receiver]):
            name = row.ours.names[0]
            yield Problem(
                row.ours.span,
                Message("Drop this row: the table does not list Paddle's {name}.", name=name),
            )


def _lacking(row: MappingRow) -> Message | None:
    """What the guide has such a row say, if it does not."""
    remark, theirs, ours = row.remark.text, row.theirs.names, row.ours.names
    if theirs and row.ours.is_dash and not (_ABSENT.search(remark) and _WHAT_TO_DO.search(remark)):
        stock = "“Paddle 无此参数，需要转写”“……暂无转写方式”“……一般对网络训练结果影响不大，可直接删除”"
        return Message("Say that Paddle lacks this parameter and what to do: {stock}.", stock=stock)
    if (
        ours
        and row.theirs.is_dash
        and ours != ["name"]
        and not (_ABSENT.search(remark) and _HOW_TO_SET.search(remark))
    ):
        stock = "“PyTorch 无此参数，Paddle 保持默认即可”"
        return Message("Say that PyTorch lacks this parameter and how to set it, as in {stock}.", stock=stock)
    if theirs and row.ours.is_dash and "可直接删除" in remark and not _WHY_DELETE.search(remark):
        return Message("Say why it can be deleted: “一般对网络训练结果影响不大，可直接删除”.")
    if theirs and ours and _DEFAULTS_DIFFER.search(remark) and not _HOW_TO_MATCH.search(remark):
        return Message("The defaults differ, so say how to set Paddle's, as in “Paddle 需设置为 1”.")
    if theirs and ours and _TAKES_LESS.search(remark) and not _HOW_TO_MATCH.search(remark):
        stock = "“需要转写”“暂无转写方式”"
        return Message("Paddle does not take all that PyTorch does, so say what to do: {stock}.", stock=stock)
    if _SAYS_NOTHING.match(remark):
        return Message("Say what this parameter is for.")
    if len(theirs) == len(ours) == 1 and theirs != ours and not _DIFFERS.search(remark):
        return Message("These names differ, so say “仅参数名不一致”.")
    if theirs and theirs == ours and row.theirs.text == row.ours.text and "仅参数名不" in remark:
        return Message("The remark says that the names differ, but they are the same.")
    return None


def _plain_default(parameters: dict[str, WrittenParameter] | None, cell: MappingCell) -> str | None:
    parameter = parameters.get(cell.text) if parameters else None
    default = (parameter.default or "").replace(" ", "").strip() if parameter else ""
    return default if _PLAIN_VALUE.fullmatch(default) else None


def _untold_defaults(ours: str | None, theirs: str | None) -> Message | None:
    if not ours or not theirs or ours.isalpha() != theirs.isalpha():
        return None
    # A page may round a value such as 1 / 3.
    if ours == theirs if ours.isalpha() else math.isclose(float(ours), float(theirs), rel_tol=1e-2):
        return None
    return Message(
        "The default is {theirs} in PyTorch and {ours} in Paddle. Say so, and how to set Paddle's.",
        theirs=shown(theirs),
        ours=shown(ours),
    )


@rule(Severity.WARNING, on=MAPPING_PAGES)
def mapping_remark(page: Page) -> Iterator[Problem]:
    """A row's remark names the difference in the guide's words. That includes a default that differs
    between the two signatures.
    """
    mapping = mapping_of(page)
    theirs, ours = parameters_of(mapping.theirs), parameters_of(mapping.ours)
    for row in mapping.rows:
        said = _lacking(row)
        if not said and not _OF_DEFAULTS.search(row.remark.text):
            said = _untold_defaults(_plain_default(ours, row.ours), _plain_default(theirs, row.theirs))
        if row.remark.text and said:
            yield Problem(row.remark.span, said)


@rule(Severity.WARNING, on=MAPPING_PAGES, covers=("mixed-punctuation",))
def mapping_full_stop(page: Page) -> Iterator[Problem]:
    """Every remark ends with a full stop, 。."""
    for row in mapping_of(page).rows:
        if row.remark.text and not row.remark.is_dash and not row.remark.text.rstrip("*）)").endswith("。"):
            yield full_stop(page, row.remark.span.end)


@rule(Severity.WARNING, on=MAPPING_PAGES, covers=("terms",))
def mapping_table_format(page: Page) -> Iterator[Problem]:
    """The table's header is PyTorch, PaddlePaddle and 备注, its rows open and close with a bar, and its cells
    are not wrapped in <center>.
    """
    mapping = mapping_of(page)
    if not mapping.table:
        return
    third_party = not (mapping.theirs and mapping.theirs.name.startswith("torch."))
    for index, (cell, names) in enumerate(zip(mapping.table.rows[0], _HEADER, strict=True)):
        written = page.document.read(cell)
        if written not in names and not (third_party and index == 0):
            said = Message("This column is headed “{name}”.", name=names[0])
            yield Problem(cell, said, names[0] if written.lower() == names[0].lower() else None)
    for start, end, _ in mapping.table.lines:
        bars = [insert(start, "| ")] * (page.text[start] != "|") + [insert(end, " |")] * (
            page.text[end - 1] != "|"
        )
        if bars:
            said = Message("Open and close this row with a bar.")
            yield Problem(Span(start, end), said, bars, reach=Span(start, start))
    for line in mapping.table.lines[2:] if "<center>" in page.text else ():
        if cells := list(_CENTRE.finditer(page.text, line.start, min(line.end, line.start + 1000))):
            tags = [
                span
                for cell in cells
                for span in (Span(cell.start(), cell.start(1)), Span(cell.end(1), cell.end()))
            ]
            said = Message("Drop the <center> tags from this row.")
            yield Problem(
                Span(cells[0].start(), cells[-1].end()),
                said,
                [Replacement(span, "") for span in tags],
                reach=tags[0],
            )


RULES = [mapping_empty_cell, mapping_rows, mapping_remark, mapping_full_stop, mapping_table_format]
