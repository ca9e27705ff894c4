"""The table of a mapping page, against its signatures and the format guide's stock wording."""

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
from builder.plugins.paddle.mapping_page import MappedApi, MappingCell, MappingPage, MappingRow
from builder.plugins.paddle.page_kinds import (
    MAPPING_PAGES,
)
from builder.plugins.paddle.rules.api_parameters import full_stop
from builder.plugins.paddle.rules.mapping_headings import mapping_of

_HEADER = (("PyTorch",), ("PaddlePaddle", "Paddle"), ("备注",))
_CENTRE = re.compile(r"<center> *+((?:(?!</?center>).)*?) *</center>")
_WHAT_TO_DO = re.compile("转写|删除")
_ABSENT = re.compile(r"无此参数")
_HOW_TO_SET = re.compile("Paddle|保持默认|设置|转写")
_WHY_DELETE = re.compile("影响|无需|不需|用不到|无用|兼容")
_DEFAULTS_DIFFER = re.compile("默认值不(?:一致|同|一样)|Paddle ?无默认值|[Tt]orch ?无默认值")
_HOW_TO_MATCH = re.compile("设置|设为|保持|转写|指定|需")
_SAYS_NOTHING = re.compile("(?:表示)?(?:输入|其他)?的?参数[。，]")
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


def _parameters(side: MappedApi | None) -> dict[str, WrittenParameter] | None:
    if not side or not side.signatures or any(each.unreadable for each in side.signatures):
        return None
    return {each.name: each for signature in side.signatures for each in signature.parameters or ()}


def _receiver(mapping: MappingPage) -> str | None:
    """Where a method maps to a function, the function's first parameter, which the table leaves out."""
    theirs, ours = mapping.theirs, mapping.ours
    if not theirs or not ours or not ours.signatures or not ours.signatures[0].names:
        return None
    is_method = [side.name.split(".")[-2][:1].isupper() for side in (theirs, ours)]
    return ours.signatures[0].names[0] if is_method == [True, False] else None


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


@rule(Severity.WARNING, on=MAPPING_PAGES)
def mapping_rows(page: Page) -> Iterator[Problem]:
    """The table lists the parameters of both signatures. It leaves out Paddle's “name”, and the first
    parameter of a function that a method maps to.
    """
    mapping = mapping_of(page)
    if not mapping.table or not mapping.rows:
        return
    table = mapping.table.head
    if (theirs := _parameters(mapping.theirs)) is not None:
        yield from _against(theirs, [row.theirs for row in mapping.rows], {"self"}, "PyTorch", table)
    receiver = _receiver(mapping)
    if (ours := _parameters(mapping.ours)) is not None:
        # One row would serve a parameter that both have, so its lack is reported once.
        rowless = (theirs or {}).keys() - {name for row in mapping.rows for name in row.theirs.names}
        exempt = {"self", "name", receiver, *rowless}
        yield from _against(ours, [row.ours for row in mapping.rows], exempt, "Paddle", table)
    for row in mapping.rows:
        if row.theirs.is_dash and row.ours.names in (["name"], [receiver]):
            name = row.ours.names[0]
            yield Problem(
                row.ours.span,
                Message("The table leaves out Paddle's {name}.", name=name),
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
    if _SAYS_NOTHING.match(remark):
        return Message("Say what this parameter is for.")
    if len(theirs) == len(ours) == 1 and theirs != ours and not _DIFFERS.search(remark):
        return Message("These names differ, so say “仅参数名不一致”.")
    if theirs and theirs == ours and row.theirs.text == row.ours.text and "仅参数名不" in remark:
        return Message("The remark says that the names differ, but they are the same.")
    return None


@rule(Severity.WARNING, on=MAPPING_PAGES)
def mapping_remark(page: Page) -> Iterator[Problem]:
    """A row's remark names the difference in the guide's words."""
    for row in mapping_of(page).rows:
        if row.remark.text and (said := _lacking(row)):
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
