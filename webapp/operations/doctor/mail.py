"""Check the mail server without sending anything."""

from collections.abc import Iterator
from datetime import timedelta
from email.utils import parseaddr

from django.conf import settings
from django.core.mail.message import sanitize_address
from django.utils import timezone

from builder.core.messages import Message
from webapp.notifications import mail_server
from webapp.notifications.models import Mail
from webapp.operations.doctor.examination import Result, failed, ok, warning
from webapp.operations.doctor.services import is_migrated

_ACCEPTED = 250


def _try_the_sender(seconds: float, sender: str) -> Result:
    """Many servers ask for a password only once a mail is begun. It is dropped before it has a recipient."""
    with mail_server.connection(seconds) as server:
        assert server.connection
        server.connection.ehlo_or_helo_if_needed()
        code, answer = server.connection.mail(parseaddr(sanitize_address(sender, "utf-8"))[1])
    facts = {"host": f"{server.host}:{server.port}", "sender": sender}
    if code == _ACCEPTED:
        return ok(Message("{host} takes mail from {sender}.", **facts))
    said = f"{code} {answer.decode(errors='replace')}"
    return failed(Message("{host} refuses mail from {sender}: {answer}", answer=said, **facts))


def mail(seconds: float) -> Iterator[Result]:
    if not settings.MAIL_URL:
        yield ok(Message("Not set up, so notifications are only shown in Galley."))
        return
    yield _try_the_sender(seconds, mail_server.sender())
    if not settings.PUBLIC_URL:
        remedy = Message("Set GALLEY_PUBLIC_URL.")
        yield warning(Message("Links in mail use the address that the server listens on."), remedy)
    unsent = Mail.objects.filter(created_at__gt=timezone.now() - timedelta(days=2)).exclude(error="")
    if is_migrated() and (last := unsent.exclude(state=Mail.State.DROPPED).last()):
        yield warning(Message("A recent mail has not been sent: {cause}", cause=last.error))
