"""API tokens. Only their hashes are kept."""

from datetime import timedelta

from django.utils import timezone

from webapp.accounts.models import ApiToken, User, hashed, new_secret

_NOTE_USE_EVERY = timedelta(minutes=10)


def issue_token(user: User, label: str = "", secret: str = "") -> str:
    """The same `secret` gives the same token."""
    token = f"galley_{secret or new_secret()}"
    ApiToken.objects.get_or_create({"label": label, "ending": token[-4:]}, user=user, digest=hashed(token))
    return token


def user_of_token(secret: str) -> User | None:
    tokens = ApiToken.objects.filter(digest=hashed(secret))
    token = tokens.filter(user__is_active=True).select_related("user").first()
    if token and (token.used_at is None or timezone.now() - token.used_at > _NOTE_USE_EVERY):
        tokens.update(used_at=timezone.now())
    return token.user if token else None
