"""The pages that findings link to."""

from itertools import groupby
from operator import attrgetter

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_safe

from builder.lint import rule_reference
from builder.profiles import Profile, load_profile
from webapp.previews.models import Project
from webapp.previews.readers import project_in_view


def _profile(project: Project | None) -> Profile:
    return project.load_profile() if project else load_profile("sphinx")


@require_safe
def rule_list(request: HttpRequest) -> HttpResponse:
    project = project_in_view(request)
    rules = rule_reference(
        _profile(project), project.languages if project and project.knows_languages else ()
    )
    topics = [(title, list(group)) for title, group in groupby(rules, attrgetter("topic_title"))]
    return render(request, "previews/rules.html", {"project": project, "topics": topics})


@require_safe
def rule_page(request: HttpRequest, name: str) -> HttpResponse:
    project = project_in_view(request)
    if rule := next((rule for rule in rule_reference(_profile(project)) if rule.name == name), None):
        return render(request, "previews/rule.html", {"project": project, "rule": rule})
    # A page that could not be built at all has a finding named after the failure, and no rule.
    return redirect(reverse("previews:rules", query=request.GET))
