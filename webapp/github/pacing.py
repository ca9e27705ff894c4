"""Keep within GitHub's primary and secondary rate limits, in every process alike."""

import time
from collections.abc import Mapping

from django.conf import settings
from django.utils import timezone

from webapp.github.errors import RateLimited
from webapp.github.models import Allowance
from webapp.previews.descriptions import Quota

BOT = "bot"  # the account of the installation, or of the plain token
_HOUR = 3600
# GitHub's limits on creating content: seconds, count, and a reserve. Reviews leave one for links and checks,
# and a large review another for small ones. One second more allows for transit.
_WRITE_LIMITS = ((60 + 1, 80, 8), (_HOUR + 1, 500, 50))
_SHORTEST_PENALTY = 60


def now() -> float:
    return timezone.now().timestamp()


def _allowance(account: str) -> Allowance:
    return Allowance.objects.filter(pk=account).first() or Allowance(account)


def _check_room(times: list[float], seconds: int, most: int) -> None:
    if len(times) >= most and times[-most] + seconds > now():
        raise RateLimited(times[-most] + seconds)


def _note_use(allowance: Allowance, count: int) -> None:
    recent = [each for each in allowance.writes if each > now() - _HOUR - 1]
    Allowance.objects.update_or_create(pk=allowance.pk, defaults={"writes": recent + [now()] * count})


def wait_for_turn(account: str, is_write: bool, is_review: bool = False, comments: int = 0) -> None:
    """Sleeps through the short pause between writes; for anything longer, raises RateLimited.

    Each of a review's `comments` counts as a write too.
    """
    allowance = _allowance(account)
    if allowance.blocked_until > now():
        raise RateLimited(allowance.blocked_until)
    if not is_write:
        return
    reserves = is_review + (comments > 1)
    for seconds, most, reserve in _WRITE_LIMITS:
        _check_room(allowance.writes, seconds, most - comments - reserves * reserve)
    pause = settings.GITHUB_WRITE_PAUSE_SECONDS
    if allowance.writes:
        time.sleep(min(max(allowance.writes[-1] + pause - now(), 0), pause))
    _note_use(allowance, 1 + comments)


def spend_for_visitors(purpose: str, most_an_hour: int) -> None:
    """Count a request made for a visitor's preview. Raises RateLimited if visitors have used their share."""
    if (until := _allowance(BOT).scarce_until) > now():
        raise RateLimited(until)
    allowance = _allowance(f"visitors: {purpose}")
    _check_room(allowance.writes, _HOUR, most_an_hour)
    _note_use(allowance, 1)


def note_answer(account: str, headers: Mapping[str, str], limited: bool, wrote: bool) -> None:
    """Raises RateLimited if this answer was a limit's refusal."""
    allowance, quota = _allowance(account), Quota.of(headers)
    # A read that passes says nothing of the limits on writing, so only a write or time ends the backing off.
    strikes = 0 if wrote or allowance.blocked_until < now() - _HOUR else allowance.strikes
    until = quota.blocked_until(now())
    if limited and until <= now():
        until = now() + min(_SHORTEST_PENALTY * 2**strikes, _HOUR) + 1
    fields = {
        "strikes": strikes + limited,
        "blocked_until": max(until, allowance.blocked_until),
        "scarce_until": quota.reset if quota.is_scarce else allowance.scarce_until,
    }
    if changed := {name: value for name, value in fields.items() if value != getattr(allowance, name)}:
        Allowance.objects.update_or_create(pk=account, defaults=changed)
    if limited:
        raise RateLimited(until, tripped=quota.remaining != 0)
