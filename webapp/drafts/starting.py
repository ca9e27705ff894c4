"""Begin a draft, and add a page to one from a template or from pasted text."""

from dataclasses import dataclass

from django.conf import settings

from builder.core.errors import InputError
from builder.core.messages import Message
from builder.core.text import Format
from builder.drafting import Started, Template, place_for_paste, start_page
from builder.sources import checked_text, parse_number
from webapp.accounts.models import User
from webapp.drafts.bases import FETCH_WAIT_SECONDS, FindBase, find_base
from webapp.drafts.editing import page_path, save_texts
from webapp.drafts.models import Action, Draft, new_key
from webapp.jobs.models import INTERACTIVE
from webapp.jobs.queue import job
from webapp.previews.loaded_projects import load_project
from webapp.previews.models import Project
from webapp.previews.site_ref import SiteRef


def _begun(draft: Draft) -> Draft:
    draft.save(force_insert=True)
    draft.versions.create(number=1, action=Action.START, base=draft.base, stored_files=draft.stored_files)
    return draft


def new_draft(
    project: Project, owner: User | None, pr: int | str | None = None, code_pr: int | str | None = None
) -> Draft:
    """Over the default branch as it is now, or over a pull request's head."""
    if project.code_of:
        raise InputError(
            "unknown-project",
            Message("A draft belongs to the docs' project, {name}.", name=project.docs.slug),
        )
    number = None if pr in (None, "") else parse_number(pr or 0, project.github_repo)
    code = parse_number(code_pr) if code_pr else None
    base = find_base.call(FindBase(project.pk, number, code, new_key()), seconds=FETCH_WAIT_SECONDS)
    project.refresh_from_db()
    draft = Draft(project=project, owner=owner, pr=number, code_pr=code, code_commit=base.code_commit)
    draft.base, draft.branch, draft.folders = base.commit, base.branch, base.folders
    # As last previewed for everyone, since the head that has just been fetched may not have been yet.
    preview = project.previews.filter(pr=number).first() if number and not code else None
    if preview and (revision := preview.current) and revision.code_commit:
        draft.code_pr, draft.code_commit = revision.code_pr, revision.code_commit
    return _begun(draft)


def copy_of(draft: Draft, owner: User | None) -> Draft:
    same = ("project", "title", "pr", "branch", "folders", "code_pr", "code_commit", "base", "stored_files")
    return _begun(Draft(owner=owner, **{name: getattr(draft, name) for name in same}))


@dataclass(frozen=True)
class Fill:
    site: SiteRef
    template: Template


@job("drafts.fill_template", INTERACTIVE)
def fill_template(request: Fill) -> Started:
    return start_page(load_project(request.site.project_id).site(request.site), request.template)


def add_from_template(draft: Draft, template: Template) -> Started:
    started = fill_template.call(Fill(draft.site_ref(), template), seconds=60)
    if started.texts:
        save_texts(draft, started.texts, Action.TEMPLATE, started.path, started.title)
    return started


@dataclass(frozen=True)
class Unplaced:
    site: SiteRef
    text: str
    format: Format | None


@job("drafts.find_place", INTERACTIVE)
def find_place(request: Unplaced) -> str:
    return place_for_paste(
        load_project(request.site.project_id).site(request.site), request.text, request.format
    )


def add_paste(draft: Draft, text: str, path: str, kind: Format | None) -> str:
    """Its path. With none given, an API's page goes where it belongs."""
    text = checked_text(text, settings.LIMITS)
    path = page_path(
        draft, path.strip() or find_place.call(Unplaced(draft.site_ref(), text, kind), seconds=60)
    )
    save_texts(draft, {path: text}, Action.EDIT, path)
    return path
