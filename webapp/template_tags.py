"""Tags that every template has."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

from django import template
from django.apps import apps
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe

from builder.core.messages import Message
from webapp import wording

register = template.Library()


@register.simple_tag
def say(en: str, zh: str, **values: object) -> str:
    """`{% say "{n} pages" "{n} 个页面" n=count %}`. The wording is trusted; the values are escaped."""
    return format_html(wording.say(en, zh), **values) if values else wording.say(en, zh)


@register.filter
def said(message: Message | Mapping[str, str]) -> str:
    return (message if isinstance(message, Message) else Message(**message)).say(wording.language())


@register.filter
def file_name(path: str) -> str:
    return path.rpartition("/")[2]


@cache
def _fillers(name: str) -> list[str]:
    candidates = ((app, f"{app.label}/slots/{name}.html") for app in apps.get_app_configs())
    return [filler for app, filler in candidates if Path(app.path, "templates", filler).exists()]


@register.simple_tag(takes_context=True)
def slot(context: template.Context, name: str) -> SafeString:
    """Each app's `<app>/slots/<name>.html`, so that a page need not know the apps that add to it."""
    assert context.template
    engine = context.template.engine
    return mark_safe("".join(engine.get_template(filler).render(context) for filler in _fillers(name)))
