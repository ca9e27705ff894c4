"""Keep within GitHub's primary and secondary rate limits, in every process alike."""

import time
from collections.abc import Mapping

from django.conf import settings
from django.utils import timezone

from webapp.github.errors import RateLimited
from webapp.github.models import Allowance

_HOUR = 3600
# GitHub's limits on requests that create content, as seconds and count. One second more allows for transit.
_WRITE_LIMITS = ((60 + 1, 80), (_HOUR + 1, 500))
_SHORTEST_PENALTY = 60


def now() -> float:
    return timezone.now().timestamp()


def wait_for_turn(account: str, is_write: bool) -> None:
    """Sleeps through the short pause between writes; for anything longer, raises RateLimited."""
    allowance = Allowance.objects.filter(pk=account).first() or Allowance(account)
    if allowance.blocked_until > now():
        raise RateLimited(allowance.blocked_until)
    if not is_write:
        return
    writes = allowance.writes
    for seconds, most in _WRITE_LIMITS:
        if len(writes) >= most and writes[-most] + seconds > now():
            raise RateLimited(writes[-most] + seconds)
    pause = settings.GITHUB_WRITE_PAUSE_SECONDS
    if writes:
        time.sleep(min(max(writes[-1] + pause - now(), 0), pause))
    recent = [each for each in writes if each > now() - 2 * _HOUR][-_WRITE_LIMITS[-1][1] :]
    Allowance.objects.update_or_create(pk=account, defaults={"writes": [*recent, now()]})


def _number(headers: Mapping[str, str], name: str) -> int | None:
    text = headers.get(name, "")
    return int(text) if text.isdecimal() else None


def note_answer(account: str, headers: Mapping[str, str], limited: bool) -> None:
    """Raises RateLimited if this answer was a limit's refusal."""
    spent = _number(headers, "x-ratelimit-remaining") == 0
    until = (_number(headers, "x-ratelimit-reset") or 0) + 1.0 if spent else 0
    strikes = Allowance.objects.filter(pk=account).values_list("strikes", flat=True).first() or 0
    if limited and (seconds := _number(headers, "retry-after")) is not None:
        until = max(until, now() + seconds + 1)
    elif limited and until <= now():
        until = now() + min(_SHORTEST_PENALTY * 2**strikes, _HOUR) + 1
    if until or strikes:
        fields = {"strikes": strikes + 1 if limited else 0} | ({"blocked_until": until} if until else {})
        Allowance.objects.update_or_create(pk=account, defaults=fields)
    if limited:
        raise RateLimited(until)
