"""For what drafts add to other apps' pages."""

from collections import defaultdict
from dataclasses import replace
from urllib.parse import urlencode

from django import template

from builder.core.errors import OperatorError
from builder.core.messages import fill
from builder.drafting import Field, templates_of
from builder.markup import is_catalog
from builder.profiles import Profile, load_profile
from webapp.drafts.access import drafts_of
from webapp.drafts.models import Draft
from webapp.previews import example
from webapp.previews.models import Preview, Project, main_path

register = template.Library()
_RECENT = 5


@register.simple_tag
def edit_link(project: Project, preview: Preview | None, path: str, docname: str = "") -> str:
    start: dict[str, object] = {"path": path}
    if docname and is_catalog(path):
        start["docname"] = docname
    if preview and preview.project.code_of:
        project, start = project.docs, start | {"code_pr": preview.pr}
    elif preview:
        start = ({"pr": preview.pr} if preview.pr else {"shared": preview.token}) | start
    if preview and preview.typed_code_pr:
        start |= {"code_pr": preview.typed_code_pr}
    return f"{main_path('drafts:start', project.slug)}?{urlencode(start)}"


@register.simple_tag
def page_templates(project: Project) -> dict[str, object]:
    """The kinds of page that can be started. Those that ask for the same fields share them."""
    try:
        profile = load_profile(example.locate(project.profile))
    except OperatorError:  # starting a draft says what is wrong with it
        profile = Profile(project.profile)
    source, offered = project.layout.editions[0], templates_of(profile)
    # Unless its profile says otherwise, a project may have no parser for Markdown.
    is_rst = not profile.complete and project.layout.homes.get(source.language.code, "").endswith(".rst")
    place = {"folder": source.folder, "suffix": source.suffix, "format": ".rst" if is_rst else ".md"}
    forms: dict[tuple[Field, ...], list[str]] = defaultdict(list)
    for each in offered:
        fields = (replace(field, example=fill(field.example, place)) for field in each.fields(profile))
        forms[tuple(fields)].append(each.kind)
    return {"choices": [(each.kind, each.title) for each in offered], "forms": list(forms.items())}


@register.simple_tag(takes_context=True)
def recent_drafts(context: template.Context) -> list[Draft]:
    return list(drafts_of(context["request"])[:_RECENT])


@register.simple_tag(takes_context=True)
def own_shared_draft(context: template.Context, preview: Preview) -> Draft | None:
    """The draft behind a preview, for its author alone."""
    return None if preview.is_fetched else drafts_of(context["request"]).filter(preview=preview).first()
