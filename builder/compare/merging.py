"""Put the blocks that a change removed into the new page, where they used to be."""

from collections import deque

from builder.compare.blocks import Element
from builder.compare.words import bare_copy, copy_of_old
from builder.core.sequences import Pair

# Elements that only certain parents may hold, and those parents with what they hold, innermost first.
_DEPENDENT = frozenset({"li", "dt", "dd", "tr", "thead", "tbody", "tfoot", "caption"})
_HOLDERS: dict[str, tuple[str, ...]] = {"ul": ("li",), "ol": ("li",), "dl": ("dd",)}
_HOLDERS |= dict.fromkeys(("table", "thead", "tbody", "tfoot"), ("td", "tr"))


def _parent(element: Element) -> Element:
    parent = element.getparent()
    assert parent is not None
    return parent


def _fits_beside(old: Element, new: Element) -> bool:
    if old.tag in _DEPENDENT:
        return _parent(old).tag == _parent(new).tag or old.tag == new.tag
    return _parent(new).tag not in _HOLDERS


def _divides(frame: Element, inside: Element | None, outside: Element | None) -> bool:
    """Sections split and merge, so the edge of one need not lie between the same blocks as before."""

    def holds(element: Element | None) -> bool:
        return element is not None and (element is frame or frame in element.iterancestors())

    return holds(inside) and not holds(outside)


def insert_removed_blocks(
    new_root: Element, old: list[Element], new: list[Element], pairs: list[Pair]
) -> None:
    partners = {old[left]: new[right] for left, right in pairs}
    surviving = {ancestor for block in partners for ancestor in block.iterancestors()}
    # For an old element, the new one in which its content ends, and the one in which it starts.
    ends: dict[Element | None, Element] = dict(partners.items())
    starts = dict(ends)
    for block, partner in partners.items():
        for ancestor, counterpart in zip(block.iterancestors(), partner.iterancestors(), strict=False):
            if ancestor.tag != counterpart.tag or counterpart is new_root:
                break
            ends[ancestor] = counterpart
            starts.setdefault(ancestor, counterpart)

    upcoming = deque(partners.values())
    latest: Element | None = None
    for block in old:
        if block in partners:
            latest = upcoming.popleft()
            continue
        removed = block
        while _parent(removed) not in surviving and _parent(removed).tag != "body":
            removed = _parent(removed)
        if removed in ends:
            continue
        copy = copy_of_old(removed)
        copy.set("data-removed", "")
        above, below = ends.get(removed.getprevious()), starts.get(removed.getnext())
        following = next(iter(upcoming), None)
        if above is not None and _fits_beside(removed, above) and _divides(above, latest, following):
            above.addnext(copy)
        elif below is not None and _fits_beside(removed, below) and _divides(below, following, latest):
            below.addprevious(copy)
        else:
            _insert_after(latest, _with_needed_parents(copy, removed), new_root)
        ends[removed] = latest = copy


def _with_needed_parents(copy: Element, original: Element) -> Element:
    while copy.tag in _DEPENDENT and _parent(original).tag in _HOLDERS:
        original = _parent(original)
        holder = bare_copy(original)
        holder.append(copy)
        copy = holder
    return copy


def _insert_after(latest: Element | None, element: Element, root: Element) -> None:
    if latest is None:
        root.insert(0, element)
        return
    # Leave whatever `latest` closes, such as the frame of a code block or a note.
    while _parent(latest) is not root and _parent(latest).tag != "section" and latest.getnext() is None:
        latest = _parent(latest)
    latest.addnext(_as_child_of(_parent(latest), element))


def _as_child_of(parent: Element, element: Element) -> Element:
    """Amid a list or a table, anything else needs an item or a row of its own."""
    for tag in _HOLDERS.get(parent.tag, ()):
        holder = element.makeelement(tag, {"data-removed": ""})
        if tag == "td":
            holder.set("colspan", str(len(next(parent.iter("tr"), parent))))
        holder.append(element)
        element = holder
    return element
