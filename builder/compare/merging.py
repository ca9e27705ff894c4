"""Put the blocks that a change removed into the new page, where they used to be."""

from builder.compare.blocks import Element
from builder.compare.sequences import Pair
from builder.compare.words import copy_of_old

# Elements that only certain parents may hold, and parents that hold nothing else.
_DEPENDENT = frozenset({"li", "dt", "dd", "tr", "thead", "tbody", "tfoot", "caption"})
_EXCLUSIVE = frozenset({"ul", "ol", "dl", "table", "thead", "tbody", "tfoot"})


def _parent(element: Element) -> Element:
    parent = element.getparent()
    assert parent is not None
    return parent


def _fits_beside(old: Element, new: Element) -> bool:
    if old.tag in _DEPENDENT:
        return _parent(old).tag == _parent(new).tag or old.tag == new.tag
    return _parent(new).tag not in _EXCLUSIVE


def insert_removed_blocks(
    new_root: Element, old: list[Element], new: list[Element], pairs: list[Pair]
) -> None:
    partners = {old[left]: new[right] for left, right in pairs}
    surviving = {ancestor for block in partners for ancestor in block.iterancestors()}
    # For an old element, the new one in which its content ends, and the one in which it starts.
    ends, starts = dict(partners), dict(partners)
    for block, partner in partners.items():
        for ancestor, counterpart in zip(block.iterancestors(), partner.iterancestors(), strict=False):
            if ancestor.tag != counterpart.tag or counterpart is new_root:
                break
            ends[ancestor] = counterpart
            starts.setdefault(ancestor, counterpart)

    latest: Element | None = None
    for block in old:
        if block in partners:
            latest = partners[block]
            continue
        removed = block
        while _parent(removed) not in surviving and _parent(removed).tag != "body":
            removed = _parent(removed)
        if removed in ends:
            continue
        copy = copy_of_old(removed)
        copy.set("data-removed", "")
        previous, following = removed.getprevious(), removed.getnext()
        if previous is not None and previous in ends and _fits_beside(removed, ends[previous]):
            ends[previous].addnext(copy)
        elif following is not None and following in starts and _fits_beside(removed, starts[following]):
            starts[following].addprevious(copy)
        else:
            _insert_after(latest, _with_needed_parents(copy, removed), new_root)
        ends[removed] = latest = copy


def _with_needed_parents(copy: Element, original: Element) -> Element:
    while copy.tag in _DEPENDENT and _parent(original).tag in _EXCLUSIVE:
        original = _parent(original)
        holder = copy.makeelement(original.tag, {"class": original.get("class", "")})
        holder.append(copy)
        copy = holder
    return copy


def _insert_after(latest: Element | None, element: Element, root: Element) -> None:
    if latest is None:
        root.insert(0, element)
        return
    # Leave whatever `latest` closes, such as the frame of a code block or a note.
    while _parent(latest) is not root and (
        _parent(latest).tag in _EXCLUSIVE or (latest.getnext() is None and _parent(latest).tag != "section")
    ):
        latest = _parent(latest)
    latest.addnext(element)
