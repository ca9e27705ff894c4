"""Ask a reviewer to review a pull request."""

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from builder.core.errors import InputError
from builder.core.messages import Message
from webapp.accounts.models import Role, User, tidy_name
from webapp.inbox.models import Assignment
from webapp.inbox.pulls import OpenPull
from webapp.jobs.events import publish
from webapp.notifications.kinds import Kind
from webapp.notifications.models import Notification
from webapp.notifications.notifying import notify
from webapp.previews.models import Preview
from webapp.previews.readers import may_read


def reviewers() -> QuerySet[User]:
    return User.objects.filter(is_active=True, role__in=(Role.REVIEWER, Role.ADMIN)).order_by("username")


def _named(users: list[User], typed: str) -> User | None:
    name = tidy_name(typed).casefold()
    by_name = {each.username.casefold(): each for each in users}
    return by_name.get(name) or by_name.get(name.removeprefix("@"))


def _key(assignment: Assignment) -> str:
    return f"assignment {assignment.pk}"


def assign(pull: OpenPull, name: str, by: User) -> None:
    project = pull.preview.project
    user = _named(list(reviewers()), name)
    if user is None or not may_read(user, project):
        raise InputError("no-such-reviewer", Message("No reviewer of this project has that name."))
    if pull.is_by(user):
        raise InputError("own-pull-request", Message("A pull request cannot be assigned to its author."))
    with transaction.atomic():
        # One that is new here stays unbuilt until someone opens it.
        preview, _ = Preview.objects.get_or_create(
            project=project, pr=pull.number, defaults={"title": pull.title[:300]}
        )
        assignment, is_new = Assignment.objects.get_or_create(
            preview=preview, user=user, defaults={"created_at": timezone.now()}
        )
        if is_new:
            notify(preview, _key(assignment), {Kind.ASSIGNMENT: [user.pk]}, [by.pk], actor=by.username)
            publish("inbox", project.pk)


@transaction.atomic
def unassign(pull: OpenPull, name: str) -> None:
    if user := _named(list(pull.assigned), name):
        for assignment in Assignment.objects.filter(preview=pull.preview, user=user):
            Notification.objects.filter(user=user, key=_key(assignment)).delete()
            assignment.delete()
        publish("notifications", user.pk)
        publish("inbox", pull.preview.project_id)
