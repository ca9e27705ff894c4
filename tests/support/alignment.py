"""Alignment as Paddle's pages get it."""

from builder.compare.alignment import align
from builder.languages import ENGLISH, Language


def align_as_paddle(chinese, english, **options):
    return align(chinese, english, (Language.of("zh"), ENGLISH), suffixes=("_cn", "_en"), **options)
