"""Findings that a reviewer has set aside. A dismissal follows its line from one revision to the next."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from django.db import transaction
from django.db.models import Exists, F, OuterRef
from rapidfuzz.distance import Postfix, Prefix

from builder.core.errors import InputError
from builder.core.findings import Finding
from builder.core.messages import Message
from builder.sources import ChangeKind
from webapp.accounts.models import User
from webapp.previews.models import FINDINGS, Page, Revision
from webapp.reviews.models import Activity, Dismissal, Placement, Side
from webapp.reviews.placing import placements
from webapp.reviews.prose import checked_body
from webapp.reviews.signals import dismissals_changed
from webapp.reviews.sources import document_at
from webapp.reviews.threads import Target, fasten

_CONTEXT = 3  # characters on one side that must be as they were, since a line can hold one slip twice
_LINE_NUMBER = re.compile(r"(?<=line )\d+")


def findings_in(revision: Revision, paths: set[str]) -> list[Finding]:
    if revision.code_change:  # those on a file of code are stored with the pages that it makes
        return [each for each in revision.all_findings() if each.path in paths]
    stored = revision.pages.filter(path__in=paths).values_list("stored_findings", flat=True)
    about_the_change = [each for each in revision.change_findings if each.path in paths]
    return FINDINGS.validate_python([each for found in stored for each in found]) + about_the_change


def _marked(finding: Finding, line: str) -> str:
    return line[finding.column - 1 : finding.end_column - 1 if finding.end_line == finding.line else None]


def _changed(preview_id: int) -> None:
    Activity.note(preview_id)
    dismissals_changed.send(Dismissal, preview_id=preview_id)


def dismiss(revision: Revision, finding: Finding, user: User, reason: str) -> Dismissal:
    if not (reason := checked_body(reason)):
        raise InputError("no-reason", Message("Say why this finding does not apply."))
    deleted = revision.pages.filter(path=finding.path, kind=ChangeKind.DELETED).exists()
    side = Side.BASE if deleted else Side.HEAD
    document = document_at(revision, finding.path, side)
    line = min(finding.line, len(document.lines))
    text = document.lines[line - 1]
    target = Target(finding.path, line, None, _marked(finding, text), text[: finding.column - 1], side)
    facts = {"rule": finding.rule, "message": finding.message.en, "column": finding.column}
    with transaction.atomic():
        same = Dismissal.objects.filter(revision=revision, path=finding.path, line=line, **facts).first()
        dismissal = same or Dismissal(**facts)
        dismissal.reason, dismissal.user = reason, user
        if same:
            same.save()
        else:
            fasten(dismissal, revision, document, target)
        _changed(revision.preview_id)
    return dismissal


@transaction.atomic
def restore(dismissal: Dismissal) -> None:
    dismissal.delete()
    _changed(dismissal.preview_id)


def _likeness(dismissal: Dismissal, finding: Finding, line: str) -> int:
    """0 if it is another finding, and else the more, the more of the line around it is the same."""
    same_message = _LINE_NUMBER.sub("", finding.message.en) == _LINE_NUMBER.sub("", dismissal.message)
    if not same_message or _marked(finding, line) != dismissal.quote:
        return 0
    was, now, length = dismissal.column - 1, finding.column - 1, len(dismissal.quote)
    # The line breaks let the start and the end of a line count as context.
    edge = "\n" * _CONTEXT
    before = Postfix.similarity(edge + dismissal.excerpt[:was].lstrip(), edge + line[:now].lstrip())
    after = Prefix.similarity(dismissal.excerpt[was + length :] + edge, line[now + length :] + edge)
    return before + after if max(before, after) >= _CONTEXT else 0


def _paired(
    holding: Iterable[tuple[Dismissal, Placement]], findings: Iterable[Finding]
) -> list[tuple[Finding, Dismissal]]:
    at = defaultdict(list)
    for finding in findings:
        at[finding.path, finding.line, finding.rule].append(finding)
    pairs = []
    for dismissal, place in holding:
        candidates, line = at[place.path, place.line, dismissal.rule], place.excerpt.partition("\n")[0]
        scores = [_likeness(dismissal, each, line) for each in candidates]
        if any(scores):
            pairs.append((candidates.pop(scores.index(max(scores))), dismissal))
    return pairs


def dismissed_findings(revision: Revision, in_worker: bool = False) -> list[tuple[Finding, Dismissal]]:
    dismissals = list(Dismissal.objects.filter(preview=revision.preview_id).select_related("user"))
    placed = placements(revision, dismissals, in_worker)
    holding = [(each, placed[each.pk]) for each in dismissals if each.pk in placed]
    holding = [(each, place) for each, place in holding if not place.outdated]
    if not holding:
        return []
    return _paired(holding, findings_in(revision, {place.path for _, place in holding}))


def dismissed_where_placed(revisions: Sequence[Revision]) -> list[tuple[int, Finding]]:
    """The dismissed findings of many revisions, with their ids, in three queries and with no worker.

    A dismissal is carried to a new revision when its workspace is opened or its check is written.
    """
    dismissals = Dismissal.objects.filter(placements__revision__in=revisions).distinct()
    placed = Placement.objects.filter(
        anchor__in=dismissals.values("pk"), revision__in=revisions, build=F("revision__build"), outdated=False
    )
    by_id, holding = {each.pk: each for each in dismissals}, defaultdict(list)
    for place in placed.order_by("anchor"):
        if place.anchor_id in by_id:
            holding[place.revision_id].append((by_id[place.anchor_id], place))
    findings = {each.pk: each.change_findings for each in revisions if each.pk in holding}
    pages = Page.objects.filter(Exists(placed.filter(revision=OuterRef("revision"), path=OuterRef("path"))))
    for revision_id, stored in pages.filter(revision__in=findings).values_list("revision", "stored_findings"):
        findings[revision_id] += FINDINGS.validate_python(stored)
    return [(key, finding) for key in holding for finding, _ in _paired(holding[key], findings[key])]


def lapsed_dismissals(revision: Revision, holding: Iterable[Dismissal]) -> list[Dismissal]:
    """Those whose finding this revision does not have, or has in text that has changed."""
    others = Dismissal.objects.filter(preview=revision.preview_id).exclude(
        pk__in=[each.pk for each in holding]
    )
    return list(others.select_related("user", "revision"))


def without_dismissed(
    revision: Revision, findings: Sequence[Finding], in_worker: bool = False
) -> list[Finding]:
    dismissed = {finding for finding, _ in dismissed_findings(revision, in_worker)}
    return [finding for finding in findings if finding not in dismissed]
