"""Read projects' open pull requests, in a number of queries that does not grow with them."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from datetime import datetime

from django.db.models import Count, IntegerField, Min, Q, Sum
from django.db.models.fields.json import KT
from django.db.models.functions import Cast
from django.utils import timezone

from builder.core.findings import Severity
from builder.sources import ChangeKind
from webapp.accounts.models import User
from webapp.github.conversation import about_the_docs
from webapp.github.credentials import connected_projects
from webapp.github.facts import Facts
from webapp.github.models import ConversationEntry, Listing, ReviewCopy
from webapp.inbox.models import Assignment
from webapp.inbox.pulls import Act, OpenPull, Person
from webapp.notifications.people import identity_with
from webapp.previews.models import Page, Preview, Project, Revision, Status
from webapp.reviews.dismissals import dismissed_where_placed
from webapp.reviews.models import GALLEY, Comment, Review, Verdict

_BULKY = ("overlay", "stored_findings", "stored_notices", "other_files")


def _listed_by_github(projects: Sequence[Project]) -> dict[int, dict[int, Facts]]:
    """By the id of each project that has been polled, its open pull requests by number."""
    polled = (each for each in connected_projects() if each in projects and not each.code_of_id)
    repositories = {each.pk: each.github_repo for each in polled}
    return {
        listing.project_id: {int(number): Facts(**facts) for number, facts in listing.stored_pulls.items()}
        for listing in Listing.objects.filter(project__in=repositories)
        if listing.repository == repositories[listing.project_id]
    }


def _open_pull(preview: Preview, facts: Facts, first_seen: datetime | None) -> OpenPull:
    opened_at = datetime.fromisoformat(facts.created_at) if facts.created_at else first_seen
    return OpenPull(preview, facts, opened_at or timezone.now())


def _bare_pulls(projects: Sequence[Project]) -> list[OpenPull]:
    by_id, listed = {each.pk: each for each in projects}, _listed_by_github(projects)
    numbered = Preview.objects.filter(project__in=projects, pr__isnull=False)
    still_open = about_the_docs(numbered.filter(closed=False))
    revisions = Revision.objects.filter(preview__in=still_open).order_by()
    first_seen = dict(revisions.values_list("preview").annotate(Min("created_at")))
    pulls = []
    for preview in still_open.select_related("current", "github").defer(
        *(f"current__{name}" for name in _BULKY)
    ):
        preview.project = by_id[preview.project_id]
        in_list = listed.get(preview.project_id, {}).pop(preview.pr or 0, None)
        followed = Facts(**preview.github.stored_facts) if hasattr(preview, "github") else Facts()
        # One that GitHub has never told of is open if it is in the list or, with no list, if it was built.
        if followed.head or in_list or (preview.current_id and preview.project_id not in listed):
            facts = followed if followed.head else in_list or followed
            pulls.append(_open_pull(preview, facts, first_seen.get(preview.pk)))
    # A webhook tells of a closing before the next poll does.
    numbers = {number for each in listed.values() for number in each}
    closed = set(numbered.filter(closed=True, pr__in=numbers).values_list("project", "pr"))
    return pulls + [
        _open_pull(Preview(project=by_id[project_id], pr=number), facts, None)
        for project_id, left_alone in listed.items()
        for number, facts in left_alone.items()
        if (project_id, number) not in closed
    ]


def _person_finder(
    user_ids: Iterable[int | None], logins: Iterable[str]
) -> Callable[[int | None, str], Person]:
    """One person may write here under their account and on GitHub under their login."""
    wanted = Q(pk__in=set(user_ids) - {None}) | Q(github__login__in=set(logins))
    users = {each.pk: each for each in User.objects.filter(wanted).select_related("github")}
    by_login = {identity.login: each for each in users.values() if (identity := identity_with(each))}
    return lambda user_id, login: users[user_id] if user_id else by_login.get(login, login)


def _dated(act: Act, current: Revision | None) -> Act:
    """What was done before the base moved counts as done on an earlier commit."""
    is_before_a_move = current and act.head == current.head and current.has_moved_since(act.time)
    return replace(act, head=f"before {act.head}") if is_before_a_move else act


def _add_what_people_did(pulls: list[OpenPull]) -> None:
    stored = {each.preview.pk: each for each in pulls if each.preview.pk}
    written = ("user", "outside_name", "created_at", "revision__head")
    in_threads = Comment.objects.filter(thread__preview__in=stored)
    comments = in_threads.values_list(
        *written, "thread__preview", "thread", "thread__resolved", "origin", "review", "revision__created_at"
    )
    reviews = Review.objects.filter(preview__in=stored).values_list(*written, "preview", "verdict", "pk")
    conversation = ConversationEntry.objects.filter(pull__in=stored, by_bot=False)
    entries = conversation.values_list("author", "created_at", "commit", "pull", "verdict", "by_outsider")
    assignments = Assignment.objects.filter(preview__in=stored, user__is_active=True)
    requested = [login for each in pulls for login in each.facts.requested_reviewers.split()]
    person = _person_finder(
        [*(row[0] for row in [*comments, *reviews]), *(each.user_id for each in assignments)],
        [*(row[1] for row in comments), *(row[0] for row in entries), *requested],
    )
    for user_id, name, time, head, preview_id, thread_id, resolved, origin, review_id, built_at in comments:
        # GitHub's comments on commits that Galley never built are kept with a later one.
        head = head if origin == GALLEY or built_at <= time else ""
        open_thread, awaits_review = None if resolved else thread_id, origin == GALLEY and not review_id
        stored[preview_id].acts.append(Act(person(user_id, name), time, head, "", open_thread, awaits_review))
    delivered = ReviewCopy.objects.filter(review__preview__in=stored, delivered=True)
    under_own_name = set(delivered.exclude(caveat=ReviewCopy.Caveat.BOT).values_list("review", flat=True))
    for user_id, name, time, head, preview_id, verdict, review_id in reviews:
        who = person(user_id, name)
        counts = verdict != Verdict.COMMENT or not isinstance(who, User) or who.can_review
        act = Act(who, time, head, verdict if counts else "", ends_request=review_id in under_own_name)
        stored[preview_id].acts.append(act)
    for login, time, head, preview_id, verdict, by_outsider in entries:
        who = person(None, login)
        counts = not by_outsider or (isinstance(who, User) and who.can_review)
        stored[preview_id].acts.append(Act(who, time, head, verdict if counts else "", ends_request=True))
    for each in assignments:
        if isinstance(user := person(each.user_id, ""), User) and not stored[each.preview_id].is_by(user):
            stored[each.preview_id].assigned[user] = each.created_at
    for pull in pulls:
        pull.acts = sorted((_dated(act, pull.preview.current) for act in pull.acts), key=lambda act: act.time)
        pull.requested = [person(None, login) for login in pull.facts.requested_reviewers.split()]


def open_pulls(projects: Sequence[Project]) -> list[OpenPull]:
    """Those that GitHub lists or, without GitHub, those that Galley has built."""
    pulls = _bare_pulls(projects)
    _add_what_people_did(pulls)
    return pulls


def measure(pulls: Sequence[OpenPull]) -> None:
    """Count the changed pages, the other files and the new errors of those that have been built."""
    built = {each.preview.current_id: each for each in pulls if each.preview.current_id}
    pages = Page.objects.filter(revision__in=built).order_by().values_list("revision")
    edited = Count("pk", filter=~Q(kind=ChangeKind.AFFECTED))
    errors = Sum(Cast(KT(f"counts__{Severity.ERROR}"), IntegerField()), default=0)
    on_pages = {key: counts for key, *counts in pages.annotate(edited=edited, errors=errors)}
    revisions = list(Revision.objects.filter(pk__in=built).only("status", "stored_findings", "other_files"))
    dismissed = Counter(
        revision_id
        for revision_id, finding in dismissed_where_placed(revisions)
        if finding.new and finding.severity == Severity.ERROR
    )
    for revision in revisions:
        pull, (page_count, error_count) = built[revision.pk], on_pages.get(revision.pk, (0, 0))
        error_count += sum(each.new and each.severity == Severity.ERROR for each in revision.change_findings)
        pull.pages, pull.other_files = page_count, len(revision.other_files)
        if revision.status == Status.READY:
            pull.new_errors = error_count - dismissed[revision.pk]
