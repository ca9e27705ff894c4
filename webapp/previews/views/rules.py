"""The pages that findings link to."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from builder.lint import rule_reference
from builder.lint.reference import TOPICS


@require_safe
def rule_list(request: HttpRequest) -> HttpResponse:
    rules = rule_reference()
    topics = [(title, [rule for rule in rules if rule.topic == topic]) for topic, title in TOPICS.items()]
    return render(request, "previews/rules.html", {"topics": [each for each in topics if each[1]]})


@require_safe
def rule_page(request: HttpRequest, name: str) -> HttpResponse:
    rule = next((rule for rule in rule_reference() if rule.name == name), None)
    # A page that could not be built at all has a finding named after the failure, and no rule.
    return render(request, "previews/rule.html", {"rule": rule}) if rule else redirect("previews:rules")
