"""For what drafts add to other apps' pages."""

from urllib.parse import urlencode

from django import template

from webapp.drafts.access import drafts_of
from webapp.drafts.models import Draft
from webapp.previews.models import Preview, Project, main_path

register = template.Library()
_RECENT = 5


@register.simple_tag
def edit_link(project: Project, preview: Preview | None, path: str) -> str:
    start: dict[str, object] = {"path": path}
    if preview:
        start = ({"pr": preview.pr} if preview.pr else {"shared": preview.token}) | start
    if preview and preview.typed_code_pr:
        start |= {"code_pr": preview.typed_code_pr}
    return f"{main_path('drafts:start', project.slug)}?{urlencode(start)}"


@register.simple_tag(takes_context=True)
def recent_drafts(context: template.Context) -> list[Draft]:
    return list(drafts_of(context["request"])[:_RECENT])


@register.simple_tag(takes_context=True)
def own_shared_draft(context: template.Context, preview: Preview) -> Draft | None:
    """The draft behind a preview, for its author alone."""
    return None if preview.pr else drafts_of(context["request"]).filter(preview=preview).first()
