"""The check on a pull request's head: a check run with an App, a commit status with a token."""

from dataclasses import dataclass, replace
from typing import Any

from builder.core.findings import Finding, Severity
from builder.core.messages import Message
from builder.core.text import format_of
from builder.engines import digest
from webapp.github.audience import Audience
from webapp.github.bot import bot
from webapp.github.credentials import credentials
from webapp.github.errors import Refused
from webapp.github.markdown import fenced, shortened
from webapp.github.models import Check, Options, Pull
from webapp.github.outbox import FOR_A_PULL_REQUEST, outbox_task
from webapp.github.reports import GALLEYS_OWN_FAILURES, Report, link, report_on, site_link
from webapp.previews.models import Project, Status
from webapp.previews.projects import DEFAULT_PROJECT
from webapp.previews.shelving import SUPERSEDED

MOST_ANNOTATIONS = 250  # each fifty cost one of the hour's 500 writes
_ANNOTATIONS_PER_REQUEST = 50
_LEVELS = {Severity.ERROR: "failure", Severity.WARNING: "warning", Severity.HINT: "notice"}
_STATUSES = {
    "": "pending",
    "success": "success",
    "neutral": "success",
    "failure": "failure",
    "cancelled": "error",
}


@dataclass(frozen=True)
class _Outcome:
    conclusion: str  # empty while it builds
    title: Message
    detail: str = ""
    findings: tuple[Finding, ...] = ()

    @property
    def digest(self) -> str:
        return digest(repr(self).encode()) if self.conclusion else ""


_BUILDING = _Outcome("", Message("Building the preview"))
_CANCELLED = _Outcome("cancelled", SUPERSEDED.message)


def _outcome(project: Project, report: Report) -> _Outcome:
    if report.status == Status.BUILDING:
        return _BUILDING
    audience = Audience.of(project)
    if failure := report.failure:
        detail = fenced(audience.lines(failure.message, 2000) + "\n")
        conclusion = "neutral" if failure.code in GALLEYS_OWN_FAILURES else "failure"
        return _Outcome(conclusion, Message("The preview could not be built"), detail)
    with_errors = "failure" if Options.of(project).errors_fail_check else "neutral"
    annotated = report.findings
    if report.revision and report.revision.code_change:  # the pages are files of another repository
        annotated = tuple(each for each in annotated if not format_of(each.path))
    gravest = sorted(annotated, key=lambda each: list(Severity).index(each.severity))[:MOST_ANNOTATIONS]
    rest = len(report.findings) - len(gravest)
    detail = audience.say(Message("{count} more are in the workspace", count=rest)) if rest else ""
    conclusion = with_errors if report.counts[Severity.ERROR] else "success"
    return _Outcome(conclusion, report.tally, detail, tuple(gravest))


def _annotation(audience: Audience, finding: Finding) -> dict[str, Any]:
    line = max(finding.line, 1)
    annotation = {
        "path": finding.path,
        "start_line": line,
        "end_line": max(finding.end_line, line),
        "annotation_level": _LEVELS[finding.severity],
        "title": finding.rule,
        "message": audience.lines(finding.message, 2000),
    }
    if finding.end_line == line and finding.end_column > finding.column:  # GitHub's end is inclusive
        annotation |= {"start_column": finding.column, "end_column": finding.end_column - 1}
    return annotation


def _name(project: Project) -> str:
    return "Galley" if project.slug == DEFAULT_PROJECT else f"Galley ({project.slug})"


def _send_status(project: Project, check: Check, outcome: _Outcome) -> None:
    status = {
        "state": _STATUSES[outcome.conclusion],
        "context": _name(project),
        "description": shortened(Audience.of(project).say(outcome.title), 140),
        "target_url": link(check.pull.preview.get_absolute_url()),
    }
    bot(project).write("POST", f"/repos/{project.github_repo}/statuses/{check.head}", status)


def _send_run(project: Project, check: Check, outcome: _Outcome) -> None:
    client, repo, preview = bot(project), f"/repos/{project.github_repo}", check.pull.preview
    audience, workspace = Audience.of(project), link(preview.get_absolute_url())
    review = audience.say(Message("Review workspace"), " ")
    links = f"[{preview.site_name}]({site_link(preview)}) · [{review}]({workspace})"
    output = {
        "title": audience.say(outcome.title),
        "summary": f"{links}\n\n{outcome.detail}",
    }
    query = {"check_name": _name(project), "filter": "all", "per_page": 100}
    runs = client.get(f"{repo}/commits/{check.head}/check-runs", **query)["check_runs"]
    run = next((each for each in runs if each["external_id"] == check.external_id.hex), None)
    if outcome is (_BUILDING if run else _CANCELLED):
        return
    # GitHub appends annotations, so only those that it lacks are sent.
    unsent = [
        _annotation(audience, each)
        for each in outcome.findings[run["output"]["annotations_count"] if run else 0 :]
    ]
    while True:
        batch, unsent = unsent[:_ANNOTATIONS_PER_REQUEST], unsent[_ANNOTATIONS_PER_REQUEST:]
        ending = outcome.conclusion and not unsent
        body: dict[str, Any] = {"status": "completed" if ending else "in_progress"}
        body |= {"output": output | {"annotations": batch}} | (
            {"conclusion": outcome.conclusion} if ending else {}
        )
        if run:
            client.write("PATCH", f"{repo}/check-runs/{run['id']}", body)
        else:
            body |= {"name": _name(project), "head_sha": check.head, "details_url": workspace}
            run = client.write("POST", f"{repo}/check-runs", body | {"external_id": check.external_id.hex})
        if not unsent:
            return


def _send(project: Project, check: Check, outcome: _Outcome) -> None:
    check.change(result=outcome.digest)
    try:
        (_send_run if credentials().is_app else _send_status)(project, check, outcome)
    except Refused as refusal:
        if refusal.is_invalid and outcome.findings and credentials().is_app:
            _send_run(project, check, replace(outcome, findings=()))  # one bad annotation refuses them all
        # A commit that is gone must not hold up the check of the one that replaced it.
        elif outcome is not _CANCELLED or not (refusal.is_missing or refusal.is_invalid):
            raise
    check.change(started=True, completed=bool(outcome.conclusion))


@outbox_task("update_check", FOR_A_PULL_REQUEST)
def update_check(project: Project, number: int) -> None:
    if (pull := Pull.find(project, number)) is None:
        return
    outcome = _outcome(project, report_on(pull))
    for running in pull.checks.filter(completed=False):
        overtaken = outcome.conclusion and running.result not in ("", outcome.digest)
        if running.head != pull.head or overtaken:
            _send(project, running, _CANCELLED)
    check = pull.checks.filter(head=pull.head).last()
    # Annotations cannot be taken back, so another result for the same commit is another run.
    if check is None or (check.completed and outcome.conclusion and check.result != outcome.digest):
        if pull.preview.closed:
            return
        check = pull.checks.create(head=pull.head)
    if not check.completed and (outcome.conclusion or not (check.started or check.result)):
        _send(project, check, outcome)
