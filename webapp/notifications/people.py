"""Which account a name stands for: in a mention, on a comment from GitHub, or as a change's author."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from django.db.models import Q
from markdown_it import MarkdownIt

from webapp.accounts.models import LONGEST_NAME, User
from webapp.drafts.models import Draft
from webapp.github.facts import Facts
from webapp.github.models import Identity, Pull
from webapp.previews.models import Preview
from webapp.reviews.models import GALLEY

MOST_MENTIONED = 20  # by one comment
_MOST_SIGNS_READ = 200
_MARKDOWN = MarkdownIt("js-default", {"maxNesting": 20})
# Chinese has no spaces, so only Latin letters and digits join a name to what stands beside it.
_SIGN = re.compile(r"(?<![a-z0-9_/@-])@")
_INSIDE_A_NAME = re.compile(r"[a-z0-9_-][a-z0-9_]|[a-z0-9_][-./][a-z0-9]")
_BEFORE_ANOTHER = re.compile(r"(@[\w.-]{1,60}+)/(?=@)")  # unlike the slash of an address


def folded(text: str) -> str:
    """For comparing what people type, whatever its case or width."""
    return unicodedata.normalize("NFKC", text).replace("\ufeff", "").casefold()


def _own_words(body: str) -> Iterator[str]:
    """Without code, where `@` begins a decorator, and without what is quoted from someone else."""
    quoted = 0
    for block in _MARKDOWN.parse(body):
        quoted += {"blockquote_open": 1, "blockquote_close": -1}.get(block.type, 0)
        if not quoted:
            yield from (each.content for each in block.children or () if each.type == "text")


def _longest_name(text: str, names: dict[str, int]) -> int | None:
    ends = (end for end in range(len(text), 0, -1) if text[:end] in names)
    return next((names[text[:end]] for end in ends if not _INSIDE_A_NAME.match(text, end - 1)), None)


def mentioned_in(body: str, origin: str) -> list[int]:
    """The ids of accounts. On GitHub a name is a login; in Galley, an account's own name comes first."""
    if "@" not in folded(body):
        return []
    text = _BEFORE_ANOTHER.sub(r"\1 ", folded("\n".join(_own_words(body))))
    known = list(Identity.objects.values_list("login", "user"))
    if origin == GALLEY:
        known += User.objects.values_list("username", "pk")
    names = {folded(name): user_id for name, user_id in known}
    starts = (sign.end() for sign in islice(_SIGN.finditer(text), _MOST_SIGNS_READ))
    found = (_longest_name(text[start : start + LONGEST_NAME + 2], names) for start in starts)
    return list(dict.fromkeys(filter(None, found)))[:MOST_MENTIONED]


def accounts_of(logins: list[str]) -> set[int]:
    """The ids of the accounts that are connected to these on GitHub."""
    return set(Identity.objects.filter(login__in=logins).values_list("user", flat=True))


@dataclass(frozen=True)
class Author:
    """A pull request's author. Without GitHub, only the name on its commits is known."""

    name: str
    github_id: int | None = None
    is_login: bool = False

    @classmethod
    def of(cls, preview: Preview, facts: Facts) -> "Author":
        is_login = bool(facts.author or preview.described)
        return cls(facts.author or preview.author, facts.author_id, is_login)

    def is_account(self, user: User, identity: Identity | None) -> bool:
        """Anyone can take a name, so this may choose whom to tell, but must never grant access."""
        if identity and self.github_id:
            return identity.github_id == self.github_id
        name = identity.login if identity and self.is_login else user.username
        return folded(name) == folded(self.name)


def identity_with(user: User) -> Identity | None:
    """For an account that was fetched with `select_related("github")`."""
    return getattr(user, "github", None)


def author_of(preview: Preview) -> int | None:
    """The id of the account whose draft or pull request it is. A branch is nobody's."""
    if preview.pr is None:
        return Draft.objects.filter(preview=preview).values_list("owner", flat=True).first()
    facts = Pull.objects.filter(preview=preview).values_list("stored_facts", flat=True).first()
    author = Author.of(preview, Facts(**facts or {}))
    named = Q(username__iexact=author.name) | Q(github__login__iexact=author.name)
    candidates = User.objects.filter(named | Q(github__github_id=author.github_id or 0))
    matching = [
        each for each in candidates.select_related("github") if author.is_account(each, identity_with(each))
    ]
    return next((each.pk for each in sorted(matching, key=lambda each: not identity_with(each))), None)
