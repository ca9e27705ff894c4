"""The pages that findings link to."""

from itertools import groupby
from operator import attrgetter

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_safe

from builder.lint import RuleDoc, rule_reference
from builder.profiles import load_profile
from webapp.previews import example
from webapp.previews.models import Project
from webapp.previews.readers import project_in_view


def _rules(request: HttpRequest) -> tuple[Project | None, list[RuleDoc]]:
    project = project_in_view(request)
    return project, rule_reference(load_profile(example.locate(project.profile) if project else "sphinx"))


@require_safe
def rule_list(request: HttpRequest) -> HttpResponse:
    project, rules = _rules(request)
    topics = [(title, list(group)) for title, group in groupby(rules, attrgetter("topic_title"))]
    return render(request, "previews/rules.html", {"project": project, "topics": topics})


@require_safe
def rule_page(request: HttpRequest, name: str) -> HttpResponse:
    project, rules = _rules(request)
    if rule := next((rule for rule in rules if rule.name == name), None):
        return render(request, "previews/rule.html", {"project": project, "rule": rule})
    # A page that could not be built at all has a finding named after the failure, and no rule.
    return redirect(reverse("previews:rules", query=request.GET))
