"""Tell an edit that a translator has to follow from one that only tidies the wording."""

import re
import unicodedata
from collections import Counter

from rapidfuzz.distance import OSA, Prefix

from builder.compare.passages import Passage, folded, with_entities_read
from builder.core.sequences import common_items, gaps
from builder.languages.english_words import is_word

# English grammar that leaves the meaning alone. Negations, modal verbs, "and" and "or" do not.
_GRAMMAR = """
    a an the this that these those which it its s is are be been being has have do does will
    of to in on at for with as by please also then so here just however but we you our your
"""
_IGNORED = frozenset(_GRAMMAR.split())
_NEGATIONS = frozenset({"not", "no", "never", "without"})
_WITH_A_NEGATION = frozenset({"now", "yet", "longer", "already", "anymore"})
_OPPOSITES = re.compile(
    r"en(\w{4,}) dis\1|in(\w{4,}) (?:ex|de|out)\2|(\w{4,}) (?:un|non|dis)\3|true false|before after|✓ ✗"
)
_ENDINGS = ("s", "es", "d", "ed", "ing", "ly", "ment", "ion", "ation", "ies", "ied", "ily")
_SHORT = 3  # letters; such words differ by one from many others, as in "row" and "raw"
_LONG = 7
# Of these, the future is a promise. Of other verbs, as in "will be returned", it is only a style.
_PROMISED = re.compile(r"\bwill (?:also |not |be ){0,3}(support|deprecat|availab|implement)")
_TO_COME, _DONE = re.compile(r"\bwill be (\w+)"), re.compile(r"\b(?:has|have) been (\w+)")
_BOUND = re.compile(r"[\[(][^\[\](),]{1,20},[^\[\](),]{1,20}[\])]|[≤≥≠]")
_OF_A_RANGE = re.compile(r"\b(?:range|interval)|范围|区间")
_ITEM_NUMBER = re.compile(r"^\W{0,4}\d{1,3}[、.)](?!\d)")
_FULL_STOP = re.compile(r"[.!?](?!\S)|[。！？]")
# A fault of form is what the subject speaks of, as in "Fix spelling" but not in "Fix the spelling checker".
_THEN = r"(?= ?(?:[^\w -]|$)| (?:-|(?:in|of|on|to|from|and|errors?|mistakes?|issues?|fix\w*|update)\b))"
_MEND = r"\b(?:fix|correct|resolve|silence)\w*:?(?: [\w.,/-]+){0,3} "
_TIDYING = re.compile(
    r"\btypos?\b(?![ -](?:check|hook|tool))|\bproofread(?:ing|s)?\b"
    r"|错别字(?!检)|拼写错误(?!检)|(?:修[复正改]|[更纠]正)拼写(?!检)"
    rf"|(?:{_MEND}|(?:^|[]:] ?)(?:minor |improve )?)(?:spelling|grammar){_THEN}"
    rf"|{_MEND}(?:links?|warnings|formatting|markup){_THEN}",
    re.IGNORECASE,
)


def only_tidies(subject: str) -> bool:
    """Whether a commit's subject says that it mends the form of pages."""
    return bool(_TIDYING.search(subject))


def sentence_count(passage: Passage) -> int:
    return len(_FULL_STOP.findall(passage.shown))


def _letters(text: str) -> str:
    text = _ITEM_NUMBER.sub("", folded(with_entities_read(text)))
    return "".join(char for char in text if unicodedata.category(char)[0] in "LMN" or char in "✓✗")


def only_repunctuates(old: Passage, new: Passage) -> bool:
    """Whether they have the same letters and digits.

    The text as written is compared too, since punctuation decides what is markup: `<<x>>` holds a tag.
    """
    return _letters(old.shown) == _letters(new.shown) or _letters(old.text) == _letters(new.text)


def changed_terms(old: Passage, new: Passage) -> set[tuple[str, bool]]:
    """The words, signs and bounds that an edit adds or takes out, each with whether it is added."""
    before, after = (Counter([*each.words, *bounds(each)]) for each in (old, new))
    return {
        (term, after[term] > before[term])
        for term in before | after
        if after[term] != before[term] and term not in _IGNORED
    }


def says_the_opposite(old: Passage, new: Passage) -> bool:
    """Whether the edit only negates it, or swaps a word such as "enabled" for its opposite."""
    changed = [term for term, _ in changed_terms(old, new)]
    if len(_NEGATIONS.intersection(changed)) == 1:
        rest = list(set(changed) - _NEGATIONS - _WITH_A_NEGATION)
        return not rest or (len(rest) == 2 and _is_respelling(*rest))  # "supports", "does not support"
    return any(_OPPOSITES.fullmatch(" ".join(pair)) for pair in (changed, changed[::-1]))


def _stems(word: str) -> set[str]:
    stems = {word, *(word.removesuffix(ending) for ending in _ENDINGS)}
    # "use" and "using", "copy" and "copies", "run" and "running".
    stems |= {stem[:-1] for stem in stems if stem.endswith(("e", "y", stem[-1:] * 2))}
    return {stem for stem in stems if len(stem) > 1}


def _is_respelling(old: str, new: str) -> bool:
    """Another form of a word, or a slip of the keys. Opposites such as "encode" differ at the start."""
    if old == new:
        return True
    if not (old + new).isalpha() or not (old + new).isascii():
        return False
    if len(old + new) > 2 * _SHORT and _stems(old) & _stems(new):
        return True
    shared, distance = Prefix.similarity(old, new), OSA.distance(old, new)
    if distance == 1:
        return len(old + new) > 2 * _SHORT if shared else len(old) == len(new) > _LONG
    # Two letters turn many a word into another, as "compile" into "compute".
    return distance == 2 and shared >= _SHORT and not (is_word(old) and is_word(new))


def bounds(passage: Passage) -> set[str]:
    """The punctuation that may have a meaning: ≤, and the brackets of each pair."""
    text = unicodedata.normalize("NFKC", passage.shown)
    return {re.sub(r"\s", "", each) for each in _BOUND.findall(text)}


def moves_a_bound(old: Passage, new: Passage) -> bool:
    """Whether a sign of comparison is another, or an end of an interval is opened or closed."""
    before, after = bounds(old), bounds(new)
    gone, come = before - after, after - before
    changed = {each[1:-1] for each in gone} & {each[1:-1] for each in come}  # empty text for a sign
    ends = {each[0] + each[-1] for each in gone | come if each[1:-1] in changed}
    # A list that becomes a tuple is no interval.
    return bool(ends - {"[]", "()"} or (ends and not new.is_code and _OF_A_RANGE.search(new.shown)))


def _has_come_true(old: Passage, new: Passage) -> bool:
    before, after = " ".join(old.words), " ".join(new.words)
    done = set(_DONE.findall(after)) - set(_DONE.findall(before))
    return _PROMISED.findall(before) != _PROMISED.findall(after) or not done.isdisjoint(
        _TO_COME.findall(before)
    )


def says_the_same(old: Passage, new: Passage) -> bool:
    """Whether they differ only in punctuation, spacing, case, markup, links, English grammar or spelling."""
    if moves_a_bound(old, new):
        return False
    if old.words == new.words:
        return True
    if (old.is_code and old.facts != new.facts) or _has_come_true(old, new):
        return False
    names = {word.casefold() for word in old.facts ^ new.facts}
    ignored = _IGNORED - names
    one, other = ([word for word in each.words if word not in ignored] for each in (old, new))
    for left, right in gaps(common_items(one, other), range(len(one)), range(len(other))):
        gone, come = one[left.start : left.stop], other[right.start : right.stop]
        if "".join(gone) == "".join(come) and "".join(gone).isalpha():
            continue
        if len(gone) != len(come) or names & {*gone, *come} or not all(map(_is_respelling, gone, come)):
            return False
    return True
