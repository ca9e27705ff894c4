"""A project's code repository is a project of its own, which holds the previews of its pull requests.

So reviews, privacy and all that is done on GitHub work for a code PR as they do for any other.
"""

import re
from contextlib import suppress
from itertools import count
from unicodedata import normalize

from django.db.models import Q

from builder.core.errors import InputError
from builder.core.messages import Message
from builder.sources import parse_number
from webapp.previews.models import Project
from webapp.previews.projects import code_project_fields

# Such as `preview-paddle-pr-7`: the package, and what follows it.
CODE_SITE = re.compile(r"preview-([a-z0-9]+)-(pr-[0-9].*)")
_OWN_ADDRESS = re.compile(r"(?:https?://[^/]+)?/(?P<slug>[a-z0-9-]+)/(?P<kind>pull|code)/(?P<number>[0-9]+)")


def code_project(project: Project) -> Project:
    """It is made when it is first needed. Raises InputError if the project has no code PRs."""
    docs = project.docs
    if not docs.has_code_prs:
        said = Message("{project} takes no pages from a separate code repository.", project=docs.name)
        raise InputError("no-code-repo", said)
    if known := Project.objects.filter(code_of=docs).first():
        return known
    slugs = (f"{docs.slug}-code{number if number > 1 else ''}" for number in count(1))
    slug = next(each for each in slugs if not Project.objects.filter(slug=each).exists())
    fields = code_project_fields(docs) | {"slug": slug, "private": docs.private}
    return Project.objects.get_or_create(code_of=docs, defaults=fields)[0]


def find_pull_request_named(project: Project, typed: str | int) -> tuple[Project, int]:
    """A pull request's project and number. A URL may be of the project's code repository.

    Galley's own address and label for it are taken too.
    """
    text, docs = normalize("NFKC", str(typed)[:500]).strip(), project.docs
    if own := _OWN_ADDRESS.match(text):
        named = Project.objects.filter(Q(pk=docs.pk) | Q(code_of=docs), slug=own["slug"]).first()
        if named:
            return code_project(docs) if own["kind"] == "code" else named, parse_number(own["number"])
    name, _, number = text.partition("#")
    if docs.has_code_prs and name.lower() == code_project_fields(docs)["name"].rpartition("/")[2].lower():
        return code_project(docs), parse_number(number)
    try:
        return project, parse_number(typed, project.github_repo)
    except InputError as error:
        if error.failure.code == "other-repository" and project.has_code_prs:
            with suppress(InputError):
                if repository := code_project_fields(project)["github_repo"]:
                    in_code = parse_number(typed, repository)
                    return code_project(project), in_code
        raise


def is_code_site(name: str) -> bool:
    return bool(CODE_SITE.fullmatch(name))
