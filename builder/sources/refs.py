"""Branches and tags by name, and which commits a comparison of two is the difference between."""

import re
import unicodedata
from dataclasses import dataclass
from urllib.parse import unquote

from builder.core.errors import InputError
from builder.core.messages import Message
from builder.sources.mirror import Mirror
from builder.sources.pull_requests import CommitRange

_LONGEST_NAME = 200
# The rules of git-check-ref-format, and no leading hyphen.
_FORBIDDEN = re.compile(r"[ ~^:?*\[\\]|\.\.|@\{|//|^[-/.]|[/.]$|/\.|\.lock(?:/|$)|^@$")
_URL = re.compile(
    r"https?://[^\s/]+/(?P<repository>[\w.-]+/[\w.-]+)/(?:tree|commits|compare|releases/tag)/(?P<refs>[^?#\s]+)\S*"
)
_HEADS, _TAGS = "refs/heads/", "refs/tags/"


@dataclass(frozen=True)
class RefRange:
    """As git writes it: `ref`, `against..ref`, or `against...ref` for what `ref` did since they parted."""

    ref: str
    against: str = ""
    since_parting: bool = False

    def __str__(self) -> str:
        dots = "..." if self.since_parting else ".."
        return f"{self.against}{dots}{self.ref}" if self.against else self.ref


def _checked_name(name: str) -> str:
    if not name or len(name) > _LONGEST_NAME or not name.isprintable() or _FORBIDDEN.search(name):
        text = "".join(filter(str.isprintable, name[:80]))
        raise InputError("bad-ref", Message("“{text}” cannot be the name of a branch or tag.", text=text))
    return name


def _half_width(text: str) -> str:
    return unicodedata.normalize("NFKC", text)


def _as_typed(typed: str, repository: str) -> str:
    text = typed[:1000].strip("\ufeff\u200b\u3000\xa0 \t\r\n")
    if _half_width(text).isascii():  # in a Chinese name, full-width marks may be meant
        text = _half_width(text)
    if not (url := _URL.fullmatch(text)):
        return text
    if repository and url["repository"].lower() != repository.lower():
        raise InputError(
            "other-repository",
            Message(
                "That address is in {named}, but this project is {repository}.",
                named=url["repository"],
                repository=repository,
            ),
        )
    return unquote(url["refs"]).removesuffix("/")


def parse_refs(typed: str, against: str = "", repository: str = "") -> RefRange:
    """From a name, a range, or the URL of a branch, a release or a comparison on GitHub."""
    text, other = _as_typed(typed, repository), _as_typed(against, repository)
    if not other and (both := re.fullmatch(r"(.+?)(\.\.\.?)(.+)", text)):
        return RefRange(_checked_name(both[3].strip()), _checked_name(both[1].strip()), both[2] == "...")
    return RefRange(_checked_name(text), other and _checked_name(other))


def _commit_of(mirror: Mirror, branches: dict[str, str], typed: str) -> str:
    """A branch comes before a tag of the same name, unless `refs/tags/` is spelt out."""
    for name in dict.fromkeys([typed, _half_width(typed)]):
        found = None if name.startswith(_TAGS) else branches.get(name.removeprefix(_HEADS))
        if not (found or name.startswith(_HEADS) or _FORBIDDEN.search(name)):
            found = mirror.fetch_tag(name.removeprefix(_TAGS))
        if found:
            return found
    said = Message("There is no branch or tag {name} in this repository.", name=typed)
    raise InputError("unknown-ref", said)


def fetch_refs(mirror: Mirror, refs: RefRange) -> CommitRange:
    """A ref alone is measured like a pull request, from where it left the default branch."""
    mirror.fetch_branches()
    branches = mirror.branches()
    head, against = _commit_of(mirror, branches, refs.ref), refs.against or mirror.default_branch()
    other = _commit_of(mirror, branches, against)
    if refs.against and not refs.since_parting:
        return CommitRange(head, other, against)
    base = mirror.merge_base(head, other)
    if base is None and refs.against:
        said = Message("{ref} shares no history with {against}.", ref=refs.ref, against=against)
        raise InputError("no-merge-base", said)
    return CommitRange(head, base or head, against)
