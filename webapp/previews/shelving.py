"""Set a build aside after a push or when it expires, and take it up again when someone looks at it."""

from django.db import transaction
from django.utils import timezone

from builder.core.errors import Failure
from builder.core.findings import Severity
from builder.core.messages import Message
from builder.sources import ChangeKind
from webapp.jobs.models import failure_to_json
from webapp.previews.building import another_run, queue_steps
from webapp.previews.models import Preview, Revision, Status

SUPERSEDED = Failure("superseded", Message("A newer push replaced this commit."))


def stop_superseded(preview: Preview, newest: Revision) -> None:
    """Stop building older heads after a push. Their jobs stop at the next page, and `revive` resumes them."""
    asked_for = Preview.with_choices.filter(choice_of=preview, current__isnull=False).exclude(asked_commit="")
    older = Revision.objects.filter(preview=preview, status=Status.BUILDING).exclude(head=newest.head)
    older.exclude(pk__in=asked_for.values("current")).update(
        status=Status.FAILED, stored_failure=failure_to_json(SUPERSEDED)
    )


def expire_build(revision: Revision) -> None:
    """Drop its findings, which are most of what it takes. Its pages stay listed, with their counts.

    One that the inbox lists keeps its new errors, which are counted there.
    """
    is_listed = Preview.objects.filter(current=revision, closed=False, pr__isnull=False).exists()

    def kept(stored: list[dict[str, object]]) -> list[dict[str, object]]:
        return [each for each in stored if is_listed and each["new"] and each["severity"] == Severity.ERROR]

    with transaction.atomic():
        ready = Revision.objects.filter(pk=revision.pk, build=revision.build, status=Status.READY)
        if ready.update(expired=True, stored_findings=kept(revision.stored_findings)):
            faulty = revision.pages.filter(counts__error__gt=0).values_list("pk", "stored_findings")
            errors = {key: kept(stored) for key, stored in faulty.iterator()}
            revision.pages.update(stored_findings=[])
            for key, own in errors.items():
                revision.pages.filter(pk=key).update(stored_findings=own)


def revive(revision: Revision | None) -> None:
    """Build again a revision that expired, or finish one that a push stopped. Call it before showing one."""
    if not revision or not (revision.expired or revision.failure == SUPERSEDED):
        return
    build = another_run(revision.build)
    with transaction.atomic():
        again = {"expired": False, "surveyed": False, "stored_failure": None, "status": Status.BUILDING}
        if Revision.objects.filter(pk=revision.pk, build=revision.build).update(build=build, **again):
            if not revision.code_change:  # whose affected pages come with its plan
                revision.pages.filter(kind=ChangeKind.AFFECTED).delete()
            if revision.expired:
                never_checked = ChangeKind.AFFECTED if revision.code_change else ChangeKind.DELETED
                revision.pages.exclude(kind=never_checked).update(built=False)
                # Expiry goes by `asked_at`, so without this the rebuilt revision would expire again at once.
                Preview.objects.filter(pk=revision.preview_id).update(asked_at=timezone.now())
            revision.build = build
            queue_steps(revision, list(revision.pages.filter(built=False).values_list("batch", flat=True)))
    revision.refresh_from_db()
