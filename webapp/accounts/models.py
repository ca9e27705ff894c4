import hashlib
import secrets
import unicodedata

from django.contrib.auth.models import AbstractUser
from django.core.exceptions import ValidationError
from django.db import models
from django.utils import timezone

from webapp.wording import say

LONGEST_NAME = 150


class Role(models.TextChoices):
    """Each may do all that the ones before it may."""

    CONTRIBUTOR = "contributor"
    REVIEWER = "reviewer"
    ADMIN = "admin"


def role_name(role: str) -> str:
    return {
        Role.CONTRIBUTOR: say("contributor"),
        Role.REVIEWER: say("reviewer"),
        Role.ADMIN: say("admin"),
    }[Role(role)]


def tidy_name(typed: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", typed).replace("\ufeff", "").split())


def validate_name(name: str) -> None:
    if not 0 < len(name) <= LONGEST_NAME or not name.isprintable():
        raise ValidationError(
            say("A name is 1 to {longest_name} visible characters.", longest_name=LONGEST_NAME)
        )


NAME_VALIDATORS = [validate_name]


class User(AbstractUser):
    """`is_superuser` marks the owner, whom the server's first sign-in link is for."""

    username = models.CharField(max_length=LONGEST_NAME, unique=True, validators=NAME_VALIDATORS)
    role = models.CharField(max_length=20, choices=Role, default=Role.CONTRIBUTOR)

    def has_role(self, role: str) -> bool:
        return Role.values.index(self.role) >= Role.values.index(role)

    def give_role(self, role: str) -> None:
        self.role = role
        self.save(update_fields=["role"])

    @property
    def can_review(self) -> bool:
        return self.has_role(Role.REVIEWER)

    @property
    def is_admin(self) -> bool:
        return self.has_role(Role.ADMIN)

    @property
    def role_name(self) -> str:
        return role_name(self.role)


def new_secret(prefix: str = "") -> str:
    return prefix + secrets.token_hex(24)


def hashed(secret: str) -> str:
    """A random secret of this length needs neither salt nor a slow hash."""
    return hashlib.sha256(secret.encode()).hexdigest()


class ApiToken(models.Model):
    user = models.ForeignKey(User, models.CASCADE, related_name="api_tokens")
    label = models.CharField(max_length=100, blank=True)
    digest = models.CharField(max_length=64, unique=True)
    ending = models.CharField(max_length=4)  # enough to tell one's tokens apart
    created_at = models.DateTimeField(default=timezone.now)
    used_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"…{self.ending}"


class Invitation(models.Model):
    """A link that works once: to sign up with `role`, or to sign in as `user`."""

    digest = models.CharField(max_length=64, unique=True)
    role = models.CharField(max_length=20, choices=Role, default=Role.CONTRIBUTOR)
    user = models.ForeignKey(User, models.CASCADE, null=True, blank=True, related_name="+")
    made_by = models.ForeignKey(User, models.CASCADE, null=True, blank=True, related_name="+")
    expires_at = models.DateTimeField()

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.user.username if self.user else role_name(self.role)


class Usage(models.Model):
    """How often one account or address did one kind of thing in one minute."""

    key = models.CharField(max_length=100, primary_key=True)
    minute = models.BigIntegerField(db_index=True)
    count = models.PositiveIntegerField(default=0)

    def __str__(self) -> str:
        return self.key
