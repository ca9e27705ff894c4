"""The text of a mail. It is plain text, so nothing that someone wrote can load a picture or hide a link."""

from django.core.mail import EmailMessage
from django.utils import translation
from django.utils.crypto import salted_hmac

from webapp.github.credentials import own_address
from webapp.notifications.addresses import confirmation_path, unsubscribing_path
from webapp.notifications.mail_server import sender, sender_domain
from webapp.notifications.models import Mail, Notification, Preferences
from webapp.notifications.reading import excerpt, readable_by
from webapp.previews.models import main_path
from webapp.wording import language, language_tag, say

_MOST_TOLD = 30
_LONGEST_QUOTE = 1500


def _message_id(*parts: object) -> str:
    """The same after a backup is restored, so that a mail program can tell a repeat."""
    return f"<{salted_hmac(__name__, repr(parts), algorithm='sha256').hexdigest()[:32]}@{sender_domain()}>"


def _message(
    mail: Mail, address: str, subject: str, parts: list[str], headers: dict[str, str]
) -> EmailMessage:
    own = {
        "Message-ID": _message_id(mail.pk, mail.created_at.timestamp()),
        "Auto-Submitted": "auto-generated",
    }
    body = "\n\n".join(parts) + "\n"
    return EmailMessage(" ".join(subject.split()), body, sender(), [address], headers=own | headers)


def _confirmation(mail: Mail, preferences: Preferences) -> EmailMessage | None:
    """It holds nothing that the account chose, since it may go to a stranger."""
    if mail.confirms != preferences.unconfirmed_address:
        return None
    parts = [
        say("To get Galley's notifications at this address, open this link within three days:"),
        own_address() + confirmation_path(mail),
        say("If you did not ask for this, ignore it. No notification will be sent to you."),
    ]
    return _message(mail, mail.confirms, say("Confirm your address for Galley"), parts, {})


def _told(notification: Notification) -> str:
    quoted = [f"> {line}" for line in excerpt(notification.text, _LONGEST_QUOTE).splitlines()]
    link = own_address() + notification.get_absolute_url()
    return "\n".join([notification.headline.say(language()), *quoted, link])


def _digest(mail: Mail, preferences: Preferences) -> EmailMessage | None:
    unread = readable_by(mail.user).filter(mail=mail, read=False).order_by("pk")
    if not (news := [each for each in unread if preferences.wants_mail(each.kind)]):
        return None
    preview, stop = news[0].preview, own_address() + unsubscribing_path(mail.user)
    # A verdict is given after its comments, but is told first.
    news.sort(key=lambda each: each.comment_id is not None)
    parts = [_told(each) for each in news[:_MOST_TOLD]]
    if len(news) > _MOST_TOLD:
        parts.append(say("And {count} more.", count=len(news) - _MOST_TOLD))
    choose = say(
        "Choose what you are told of: {url}", url=own_address() + main_path("notifications:settings")
    )
    parts.append(f"-- \n{choose}\n{say('Stop all mail: {url}', url=stop)}")
    headers = {
        "References": _message_id("preview", preview.pk),  # one conversation for each pull request
        "List-Unsubscribe": f"<{stop}>",
        "List-Unsubscribe-Post": "List-Unsubscribe=One-Click",
    }
    subject = f"[{preview.project.name}] {preview.title} ({preview.label})"
    return _message(mail, preferences.address, subject, parts, headers)


def compose(mail: Mail) -> EmailMessage | None:
    """None if it has all been read, deleted or turned off meanwhile, or may no longer be seen."""
    if not mail.user.is_active:
        return None
    preferences = Preferences.of(mail.user)
    with translation.override(language_tag(preferences.language)):
        return _confirmation(mail, preferences) if mail.confirms else _digest(mail, preferences)
