"""Tags that every template has."""

import html
import re
from collections.abc import Mapping
from datetime import datetime, timedelta
from functools import cache
from http import HTTPStatus
from pathlib import Path
from typing import Any

from django import template
from django.apps import apps
from django.conf import settings
from django.http import HttpRequest
from django.templatetags.static import static
from django.utils import timezone
from django.utils.html import conditional_escape, format_html_join, json_script
from django.utils.safestring import SafeString, mark_safe
from django.utils.timesince import timesince

from builder.core.catalogs import ENGLISH, interface_languages, translate
from builder.core.errors import OperatorError
from builder.core.messages import Message, fill
from builder.core.plugins import page_styles
from webapp import static_files, wording
from webapp.previews.models import Project
from webapp.previews.projects import DEFAULT_PROJECT

register = template.Library()


@register.simple_tag
def say(text: str, /, *, context: str = "", plural: str = "", **values: Any) -> SafeString:
    """`{% say "{count} pages" count=total %}`, as `Message`. Both the wording and the values are escaped."""
    translated = translate(wording.language(), text, context, plural, values["count"] if plural else 1)
    escaped = {
        name: conditional_escape(said(each) if isinstance(each, Message) else each)
        for name, each in values.items()
    }
    return mark_safe(fill(html.escape(translated, quote=False).replace('"', "&quot;"), escaped))


@register.simple_tag
def script_wording() -> str:
    """The translations that scripts need, as a block of JSON."""
    language = wording.language()
    return "" if language == ENGLISH else json_script(wording.script_wording(language), "wording")


@register.simple_tag
def import_map(request: HttpRequest) -> SafeString:
    request.has_import_map = True  # type: ignore[attr-defined]  # the content security policy then allows it
    return mark_safe(f'<script type="importmap">{static_files.import_map()}</script>')


@register.simple_tag
@cache
def load_ahead(*folders: str) -> SafeString:
    """The next page's scripts and styles. A mere prefetch would leave that page to read each from disk."""
    names = static_files.names_in(*folders)
    styles = ((static(name),) for name in names if name.endswith(".css"))
    modules = ((static(name),) for name in names if static_files.is_module(name))
    return format_html_join(
        "", '<link rel="stylesheet" media="not all" href="{}">', styles
    ) + format_html_join("", '<link rel="modulepreload" fetchpriority="low" href="{}">', modules)


@register.simple_tag
@cache
def preload_imports(*scripts: str) -> SafeString:
    """A browser would find them only one level at a time."""
    addresses = ((static(name),) for name in static_files.imported_by(*scripts))
    return format_html_join("", '<link rel="modulepreload" href="{}">', addresses)


@register.simple_tag
def other_languages() -> list[tuple[str, str]]:
    """The tag and the name of each language that the interface can be switched to."""
    others = (each for each in interface_languages() if each != wording.language())
    return [(wording.language_tag(each), wording.language_name(each)) for each in others]


@register.filter
def said(message: Message | Mapping[str, str]) -> str:
    return (message if isinstance(message, Message) else Message.from_stored(message)).say(wording.language())


@register.filter
def age(time: datetime) -> str:
    """In its largest unit alone."""
    is_new = timezone.now() - time < timedelta(minutes=1)
    return said(Message("under a minute")) if is_new else timesince(time, depth=1)


@register.filter
def plugin_styles(project: Project | None) -> SafeString:
    """The CSS that a project's plug-ins add to rendered pages. It is too short to be worth a request."""
    try:
        return mark_safe(page_styles(project.load_profile().plugins) if project else "")
    except OperatorError:  # the build says what is wrong with the profile
        return mark_safe("")


@register.simple_tag
def project_of_address(request: HttpRequest, status: int) -> Project | None:
    """For an error page's links. After a fault of the server, the database is not asked."""
    slug = request.path.split("/")[1]
    if status >= HTTPStatus.INTERNAL_SERVER_ERROR or not re.fullmatch("[a-z0-9-]{1,30}", slug):
        return None
    return Project.objects.filter(slug=slug, private=False).first()


@register.filter
def project_query(project: Project | None) -> str:
    """For the pages that all projects share, such as the home page and the rules."""
    return f"?project={project.slug}" if project and project.slug != DEFAULT_PROJECT else ""


@register.filter
def file_name(path: str) -> str:
    return path.rpartition("/")[2]


@register.filter
def folder_and_name(path: str) -> str:
    """For files of code, of which many are called `__init__.py`."""
    return "/".join(path.split("/")[-2:])


@cache
def _fillers(name: str) -> list[str]:
    candidates = ((app, f"{app.label}/slots/{name}.html") for app in apps.get_app_configs())
    return [filler for app, filler in candidates if Path(app.path, "templates", filler).exists()]


@register.simple_tag(takes_context=True)
def slot(context: template.Context, name: str) -> SafeString:
    """Each app's `<app>/slots/<name>.html`, so that a page need not know the apps that add to it."""
    if settings.WORKING_TREE:  # one person, with no account, review or draft
        return mark_safe("")
    assert context.template
    engine = context.template.engine
    return mark_safe("".join(engine.get_template(filler).render(context) for filler in _fillers(name)))
