"""What a mapping page is for, and which parameters its table should therefore have."""

from builder.lint.page import Page
from builder.markup.signature import WrittenParameter
from builder.plugins.docstrings.lookups import english_api
from builder.plugins.paddle.mapping_page import MappedApi, MappingPage, MappingRow
from builder.plugins.paddle.page_kinds import as_mapping_page, stem_of


def mapping_of(page: Page) -> MappingPage:
    mapping = page.derived(as_mapping_page)
    assert mapping
    return mapping


def subject_of(page: Page) -> str | None:
    """The API that the page is for. Where all its own names agree, it is the file that is misnamed."""
    mapping = mapping_of(page)
    titled, theirs = mapping.name.text if mapping.name else None, mapping.theirs
    agree = theirs and {theirs.name, *(each.name for each in theirs.signatures)} == {titled}
    return titled if agree or not page.input.placed else stem_of(page)


def namesake_of(page: Page) -> str | None:
    """Paddle's API of the same name as PyTorch's, if it has one."""
    subject = subject_of(page) or ""
    if not subject.startswith("torch."):
        return None
    name = page.profile.api.package + subject.removeprefix("torch")
    return name if page.ask(english_api, name, []).main else None


def parameters_of(side: MappedApi | None) -> dict[str, WrittenParameter] | None:
    if not side or not side.signatures or any(each.unreadable for each in side.signatures):
        return None
    if side.name.rpartition(".")[2][:1].isupper() and all(
        each.parameters is None for each in side.signatures
    ):
        return None  # a class that is only named, such as an enumeration whose table lists its members
    return {each.name: each for signature in side.signatures for each in signature.parameters or ()}


def _is_method(name: str) -> bool:
    return name.split(".")[-2][:1].isupper()


def receiver_of(page: Page) -> str | None:
    """Where PyTorch's is a method, the parameter of Paddle's that stands for its object. It has no row."""
    theirs, ours = mapping_of(page).theirs, mapping_of(page).ours
    if not theirs or not ours or not ours.signatures or not ours.signatures[0].names:
        return None
    first = ours.signatures[0].names[0]
    if not _is_method(theirs.name):
        return None
    if not _is_method(ours.name):
        return first
    # Paddle's own pages show many a method with the signature of its function.
    api = page.ask(english_api, ours.name, []).main
    return first if api and first == api.receiver else None


def is_for_a_method(page: Page) -> bool:
    return ".Tensor." in (subject_of(page) or "")


def parameters_of_the_function(page: Page) -> set[str]:
    """Those that a method's page has only because it shows the signature of PyTorch's function."""
    theirs = mapping_of(page).theirs
    names = theirs.signatures[0].names if theirs and theirs.signatures else ()
    return {"input", "out"}.intersection(names) if is_for_a_method(page) and "input" in names[:1] else set()


def rows_that_belong(page: Page) -> list[MappingRow]:
    """The table as it will be, once the rows that `mapping-rows` asks to drop are gone."""
    foreign, unlisted = parameters_of_the_function(page), ("name", page.derived(receiver_of))
    return [
        row
        for row in mapping_of(page).rows
        if row.theirs.text not in foreign
        and not (row.theirs.is_dash and (row.ours.is_dash or row.ours.text in unlisted))
    ]
