"""Names that differ from the English's only in their digits, as `int32` and `int64` do."""

import re
from collections.abc import Iterator
from itertools import islice

from builder.lint.rules.drift_passages import Subject, Translated

_NAME = re.compile(r"(?<![A-Za-z0-9_])[A-Za-z][A-Za-z_]{0,40}[0-9][A-Za-z0-9_]{0,40}(?![A-Za-z0-9_])")
_MOST_COMPARED = 100
_DIGITS = re.compile("[0-9]+")
_DATA_TYPE = re.compile(r"(?:b?float|u?int|complex|fp|bf)\d")


def renumbered_names(passage: Translated) -> Iterator[tuple[re.Match[str], str]]:
    """Each with the English name that it stands in place of."""
    ours = {each[0].lower(): each for each in _NAME.finditer(passage.words)}
    theirs = {each.lower(): each for each in _NAME.findall(passage.english_words)} if ours else {}
    lost = {_DIGITS.sub("0", name): theirs[name] for name in theirs if name not in ours}
    lost_digits = {tuple(_DIGITS.findall(name)) for name in lost.values()}  # float16 may translate fp16
    lists_types = passage.subject in (Subject.PARAMETER, Subject.RESULT)  # `drift-dtypes` compares those
    for name, found in islice(ours.items(), _MOST_COMPARED):
        if name in theirs or tuple(_DIGITS.findall(name)) in lost_digits:
            continue
        if (other := lost.get(_DIGITS.sub("0", name))) and not (lists_types and _DATA_TYPE.match(name)):
            yield found, other
