"""The languages that pages are written in. They have nothing to do with the interface's languages."""

from builder.languages.language import ENGLISH, Language, language_named
from builder.languages.recognition import guess_language, other_east_asian_language

__all__ = ["ENGLISH", "Language", "guess_language", "language_named", "other_east_asian_language"]
