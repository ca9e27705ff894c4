"""Whether a translation still has a number, name, literal, link or kind of note that the source replaced."""

import re
import unicodedata
from collections.abc import Collection
from pathlib import PurePosixPath

from builder.compare.passages import Passage
from builder.core.sequences import common_items, gaps
from builder.languages import Language, language_named
from builder.languages.numbers import numbers_in

# Spacing, quotes, TeX's grouping, the brackets of `call()` and the part of `~module.name` that is not shown.
_STYLE = re.compile(r"""\\[,;!]|[\s'"‘’“”`{}\\]|\(\)|^~(?:\w+\.)+""")
_TERM = re.compile(r"\w+(?:\.\d+)*")
_SCHEME = re.compile(r"(?:https?:)?//(?:www\.)?")
_PAGE_SUFFIX = re.compile(r"(?:(?:^|/)index)?\.(?:md|rst|ipynb|html?)$")
_LANGUAGE_CODE = re.compile(r"[-_]?(?<![a-z0-9])([a-z]{2})(?:[-_](?:[a-z]{2}|han[st]))?(?![a-z0-9])")


def facts_in(passage: Passage, facts: frozenset[str]) -> frozenset[str]:
    """Those that it has, also where it leaves a name out of code font."""
    return facts & (passage.facts | set(re.findall(r"\w+", passage.shown, re.ASCII)))


def replaced_facts(before: Passage, after: Passage) -> tuple[frozenset[str], frozenset[str]]:
    """Those that an edit took out, and those that it brought in."""
    return before.facts - facts_in(after, before.facts), after.facts - facts_in(before, after.facts)


def _unstyled(text: str) -> str:
    plain = _STYLE.sub("", unicodedata.normalize("NFKC", text))
    return plain.rstrip(".,;:") or plain


def _literals(passage: Passage) -> list[str]:
    return [_unstyled(each) for each in passage.literals]


def _keeps_a_literal(before: Passage, after: Passage, translated: Passage, now: Passage) -> bool:
    old, new = _literals(before), _literals(after)
    kept, followed = {*_literals(translated), *_literals(now)} - set(new), set(_literals(now))
    old_text, new_text = _unstyled(before.shown), _unstyled(after.shown)
    return any(
        # Where both versions have both texts, only the extent of the code font has changed.
        old[one] in kept
        and new[other] not in followed
        and not (old[one] in new_text and new[other] in old_text)
        for left, right in gaps(common_items(old, new), range(len(old)), range(len(new)))
        if len(left) == len(right)
        for one, other in zip(left, right, strict=True)
    )


def _address(link: str, languages: Collection[Language]) -> str:
    """Without what differs between the languages or between spellings. That of a site starts with `//`."""

    def unless_ours(code: re.Match[str]) -> str:
        named = language_named(code[1])
        return "" if named and any(named.base == each.base for each in languages) else code[0]

    path, _, anchor = link.casefold().partition("#")
    scheme = _SCHEME.match(path)
    path = _PAGE_SUFFIX.sub("", _LANGUAGE_CODE.sub(unless_ours, path[scheme.end() if scheme else 0 :]))
    path = "/".join(filter(None, (part.strip(".") for part in path.split("/"))))
    # A relative link leads to a translated page, which has anchors of its own.
    return f"//{path}#{anchor}" if scheme else path


def _file_names(addresses: Collection[str]) -> set[str]:
    return {PurePosixPath(each.partition("#")[0]).stem for each in addresses} - {""}


def _is_spelt_otherwise(address: str, others: Collection[str]) -> bool:
    """Whether one of `others` is the same page, given in full where this is relative or the reverse."""
    return any(
        full.startswith("//") and full.partition("#")[0].endswith(f"/{relative}")
        for other in others
        for full, relative in ((address, other), (other, address))
    )


def _keeps_a_link(
    before: Passage, after: Passage, translation: Passage, languages: Collection[Language]
) -> bool:
    if before.links == after.links:
        return False
    addresses = [
        {_address(link, languages) for link in each.links} - {""} for each in (before, after, translation)
    ]
    # A file's name gives an old link away even where the translation has it in another folder or version.
    for old, new, kept in (addresses, map(_file_names, addresses)):
        come, left = new - old, (old - new) & kept
        if come and not come & kept and not all(_is_spelt_otherwise(each, come) for each in left):
            return True
    return False


def _keeps_a_number(
    before: Passage, after: Passage, translation: Passage, languages: tuple[Language, Language]
) -> bool:
    """By value, since either page may write it in words."""
    if after.is_code or before.words == after.words:
        return False
    old, new = (numbers_in(each.shown, languages[0].base) for each in (before, after))
    old_values, new_values = ({value for each in side for value in each.values} for side in (old, new))
    gone = [each for each in old if not each.values & new_values]
    come = [each for each in new if not each.values & old_values]
    if not (gone and come and any(each.certain for each in gone + come)):
        return False
    kept = {value for each in numbers_in(translation.shown, languages[1].base) for value in each.values}
    return all(each.values & kept for each in gone) and not any(each.values & kept for each in come)


def _keeps_a_substitution(before: Passage, after: Passage, translation: Passage) -> bool:
    old, new, kept = (
        {term for each in passage.definitions for term in _TERM.findall(each.wording)}
        for passage in (before, after, translation)
    )
    return bool(old - new and new - old) and old - new <= kept and kept.isdisjoint(new - old)


def keeps_what_was_replaced(
    before: Passage, after: Passage, translated: Passage, now: Passage, languages: tuple[Language, Language]
) -> bool:
    """Whether the translation has what an edit of the source replaced, and not its successor.

    `translated` is how it stood when it was last reworded: punctuation or markup may `now` hide what it had.
    """
    if _keeps_a_link(before, after, now, languages) or _keeps_a_substitution(before, after, now):
        return True
    if after.admonition and now.admonition and now.admonition == before.admonition != after.admonition:
        return True
    if _unstyled(before.shown) == _unstyled(after.shown):
        return False
    gone, come = replaced_facts(before, after)
    if (
        gone
        and come
        and gone in (facts_in(translated, gone), facts_in(now, gone))
        and not facts_in(now, come)
    ):
        return True
    return _keeps_a_literal(before, after, translated, now) or _keeps_a_number(before, after, now, languages)
