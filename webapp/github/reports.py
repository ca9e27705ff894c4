"""Where the build of a pull request's head stands, for the comment and the check alike."""

from collections import Counter
from dataclasses import dataclass
from urllib.parse import urlsplit

from django.conf import settings

from builder.core.errors import Failure, OperatorError
from builder.core.findings import Finding, Severity
from builder.core.messages import Message, comma_list
from webapp.github.credentials import own_address
from webapp.github.models import Pull
from webapp.previews.host_names import themed_url
from webapp.previews.models import Preview, Revision, Status
from webapp.previews.projects import DEFAULT_PROJECT
from webapp.previews.shelving import SUPERSEDED, revive
from webapp.reviews.dismissals import without_dismissed

MOST_TRIES = 5
_NOT_FETCHED = Failure(
    "head-not-fetched",
    Message("This commit could not be fetched from the repository."),
)
GALLEYS_OWN_FAILURES = ("git-failed", "worker-lost", "renderer-failed")
_MAY_PASS = ("remote-unreachable", "unknown-pr", SUPERSEDED.code, *GALLEYS_OWN_FAILURES)


@dataclass(frozen=True)
class Report:
    status: str  # building, ready or failed
    revision: Revision | None = None
    failure: Failure | None = None
    findings: tuple[Finding, ...] = ()  # the new ones

    @property
    def counts(self) -> Counter[Severity]:
        return Counter(each.severity for each in self.findings)

    @property
    def tally(self) -> Message:
        if not self.findings:
            return Message("No new findings")
        counts = self.counts
        counted = comma_list(each.counted(counts[each]) for each in Severity if counts[each])
        return Message("New findings: {counted}", counted=counted)


def _revision(pull: Pull) -> Revision | None:
    return pull.preview.revisions.filter(head=pull.head).first()


def _failure(pull: Pull, revision: Revision | None) -> Failure | None:
    """Why the head has no preview. A passing failure to fetch is ignored if that head is already stored."""
    preview = pull.preview
    unresolved = preview.failure if preview.stored_failure else None
    if unresolved and not (revision and unresolved.code in _MAY_PASS):
        return unresolved
    return revision.failure if revision else None


def needs_resubmitting(pull: Pull) -> bool:
    """Whether to submit it again: git and the API may disagree on the head, or a fetch may have failed."""
    preview = pull.preview
    if preview.closed or preview.answered < preview.asked or pull.tries >= MOST_TRIES:
        return False
    revision = _revision(pull)
    if failure := _failure(pull, revision):
        return failure.code in _MAY_PASS
    return revision is None or preview.newest_head != pull.head


def new_findings(revision: Revision, in_worker: bool = False) -> list[Finding]:
    return without_dismissed(revision, [each for each in revision.all_findings() if each.new], in_worker)


def report_on(pull: Pull) -> Report:
    preview, revision = pull.preview, _revision(pull)
    revive(revision)  # an expired build has lost its findings, and would pass for a clean one
    if preview.answered < pull.asked:
        return Report(Status.BUILDING)
    if failure := _failure(pull, revision):
        return Report(Status.BUILDING) if needs_resubmitting(pull) else Report(Status.FAILED, None, failure)
    if revision is None and preview.answered == preview.asked and not needs_resubmitting(pull):
        return Report(Status.FAILED, None, _NOT_FETCHED)
    if revision is None or revision.status == Status.BUILDING:
        return Report(Status.BUILDING)
    return Report(Status.READY, revision, None, tuple(new_findings(revision, in_worker=True)))


def link(path: str) -> str:
    if not (address := own_address()):
        raise OperatorError(
            "no-public-url",
            Message("Galley does not know its own address. Set GALLEY_PUBLIC_URL."),
        )
    return address + path


def site_link(preview: Preview) -> str:
    """By host name where there is a preview domain. Such a host has no session, so not if private."""
    if themed := themed_url(link(""), preview.project, preview.site_path):
        return themed
    if settings.PREVIEW_DOMAIN == "localhost" or settings.PRIVATE or preview.project.private:
        return link(preview.site_path)
    address, slug = urlsplit(link("")), preview.project.docs.slug
    label = preview.site_name if slug == DEFAULT_PROJECT else f"{slug}-{preview.site_name}"
    port = f":{address.port}" if address.port else ""
    return f"{address.scheme}://{label}.{settings.PREVIEW_DOMAIN}{port}/documentation/docs/"
