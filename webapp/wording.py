"""The interface has exactly two languages, so both stand together wherever something is said."""

from django.utils.translation import get_language

from builder.core.messages import Message


def language() -> str:
    return "zh" if (get_language() or "").startswith("zh") else "en"


def say(en: str, zh: str) -> str:
    return Message(en, zh).say(language())
