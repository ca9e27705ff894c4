"""Alignment for a pair of languages that a test names by their locales."""

from builder.compare.alignment import align
from builder.profiles import Language


def language(locale, suffix=""):
    return Language(home="index", locale=locale, suffix=suffix)


def align_as_paddle(chinese, english, **options):
    return align(chinese, english, (language("zh_CN", "_cn"), language("en", "_en")), **options)
