"""Which commits a pull request is the difference between."""

import re
from collections import Counter
from dataclasses import dataclass

from builder.core.errors import InputError
from builder.core.limits import MEGABYTE, Limits
from builder.core.messages import Message
from builder.sources.mirror import Mirror

_NUMBER = re.compile(
    r"(?:(?:pr|pull)[\s/-]*)?#?\s*([0-9]+)"
    r"|(?:https?://)?[^\s/]+/(?P<repository>[\w.-]+/[\w.-]+)/pull/([0-9]+)(?:[/?#]\S*)?"
    r"|(?P<short>[\w.-]+/[\w.-]+)#([0-9]+)",
    re.IGNORECASE,
)
_HALF_WIDTH = {wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)} | dict.fromkeys((0xFEFF, 0x200B))
_LARGEST_NUMBER = 2**31 - 1
_LONGEST_TEXT = 500


def parse_number(typed: str | int, repository: str = "") -> int:
    """From `4497`, `#4497`, `４４９７`, `owner/name#4497` or a pull request's URL."""
    text = str(typed)[:_LONGEST_TEXT].translate(_HALF_WIDTH).strip()
    match = _NUMBER.fullmatch(text)
    number = int(match[1] or match[3] or match[5]) if match else 0
    if not match or not 0 < number <= _LARGEST_NUMBER:
        raise InputError(
            "bad-pr",
            Message(
                "“{text}” is not a pull request. Give its number, such as 4497, or its URL.", text=text[:80]
            ),
        )
    named = match["repository"] or match["short"]
    if named and repository and named.lower() != repository.lower():
        raise InputError(
            "other-repository",
            Message(
                "That pull request is in {named}, but this project is {repository}.",
                named=named,
                repository=repository,
            ),
        )
    return number


@dataclass(frozen=True)
class TargetBranch:
    """What GitHub says a pull request is aimed at."""

    branch: str
    commit: str = ""  # where that branch stood


@dataclass(frozen=True)
class CommitRange:
    head: str
    base: str
    branch: str


def _before_merge(mirror: Mirror, head: str, branch: str) -> str | None:
    """Where a branch stood just before it merged `head`. None if `head` is one of its own commits."""
    since = f"{head}..refs/heads/{branch}"
    descendants = set(mirror.text("rev-list", "--ancestry-path", since).split())
    for line in reversed(mirror.text("rev-list", "--first-parent", "--parents", since).splitlines()):
        commit, *parents = line.split()
        if commit in descendants:
            return parents[0] if parents[0] != head else None
    return None


def _no_base(head: str) -> InputError:
    return InputError(
        "no-merge-base",
        Message("Commit {head} shares no history with the branch it is aimed at.", head=head[:10]),
    )


def _authorship(mirror: Mirror, base: str, head: str) -> dict[str, str]:
    """By commit, oldest first, what a rebase leaves as it was."""
    log = mirror.text("log", "--reverse", "--first-parent", "--format=%H %at %ae %s", f"{base}..{head}")
    return dict(line.split(" ", 1) for line in log.split("\n") if line)


def _start_as_seen(mirror: Mirror, head: str, seen: CommitRange) -> str | None:
    """Where a pull request begins, given what it was before its last push."""
    if not (mirror.find_commit(seen.head) and mirror.find_commit(seen.base)):
        return None
    if mirror.merge_base(head, seen.head) == seen.head:
        # If the target branch has been merged in since, it begins where that branch then stood.
        merge = mirror.text("rev-list", "-1", "--first-parent", "--merges", f"{seen.head}..{head}")
        return mirror.commit(f"{merge}^2") if merge else seen.base
    own = set(_authorship(mirror, seen.base, seen.head).values())
    rebased = (commit for commit, each in _authorship(mirror, seen.base, head).items() if each in own)
    return mirror.find_commit(f"{first}^") if (first := next(rebased, None)) else None


def _before_fast_forward(
    mirror: Mirror, head: str, target: TargetBranch | None, seen: CommitRange | None
) -> str:
    """Where a branch stood before it moved to `head`. git keeps no record, so others must have seen it."""
    parent = mirror.find_commit(f"{head}^") or head
    if seen and seen.head == head and seen.base != parent and mirror.find_commit(seen.base):
        return seen.base
    stood = mirror.find_commit(target.commit) if target and target.commit else None
    if stood and mirror.merge_base(head, stood) != head:
        return stood
    return (seen and _start_as_seen(mirror, head, seen)) or parent


def _target_tip(
    mirror: Mirror, head: str, target: TargetBranch | None, seen: CommitRange | None
) -> tuple[str, str]:
    """The target branch, and a commit of it that does not yet hold `head`."""
    branches, holding = mirror.branches(), mirror.branches(f"--contains={head}")
    default = next(iter(branches), None)
    others = [name for name in branches if name not in holding]
    if target and target.branch in others:
        return target.branch, f"refs/heads/{target.branch}"
    known = [each.branch for each in (target, seen) if each and each.branch in holding][:1]
    for branch in known or sorted(holding, key=lambda name: name != default):
        if tip := _before_merge(mirror, head, branch):
            return branch, tip
        if known or branch == default:
            return branch, _before_fast_forward(mirror, head, target, seen)
    # Given several branches, git finds the newest commit that `head` shares with any of them.
    nearest = others and mirror.merge_base(head, *(f"refs/heads/{name}" for name in others))
    if not nearest:
        raise _no_base(head)
    candidates = mirror.branches(f"--contains={nearest}")
    return next(name for name in others if name in candidates), nearest


def _while_unmerged(mirror: Mirror, head: str, target: TargetBranch | None) -> CommitRange | None:
    """What `_target_tip` leads to for an open pull request, with fewer runs of git."""
    branches = mirror.branches()
    aimed_at = {target.branch: branches[target.branch]} if target and target.branch in branches else branches
    base = mirror.merge_base(head, *aimed_at.values()) if aimed_at else None
    if base in (None, head):
        return None
    first, tip = next(iter(aimed_at.items()))
    holding = [first] if len(aimed_at) == 1 or tip == base else mirror.branches(f"--contains={base}")
    return next((CommitRange(head, base or "", name) for name in aimed_at if name in holding), None)


def find_span(
    mirror: Mirror, head: str, target: TargetBranch | None, commit: str = "", seen: CommitRange | None = None
) -> CommitRange:
    """With `commit`, the pull request as it stood at that earlier commit. `seen` is the last span found."""
    if not commit and (span := _while_unmerged(mirror, head, target)):
        return span
    branch, tip = _target_tip(mirror, head, target, seen)
    chosen = mirror.commit(commit) if commit else head
    base = mirror.merge_base(chosen, tip)
    if base is None:
        raise _no_base(chosen)
    if chosen != head and (base == chosen or mirror.merge_base(chosen, head) != chosen):
        raise InputError(
            "commit-not-in-pr",
            Message("Commit {chosen} is not one of this pull request's commits.", chosen=chosen[:10]),
        )
    return CommitRange(chosen, base, branch)


def refuse_too_heavy(mirror: Mirror, span: CommitRange, files: int, limits: Limits) -> None:
    """By sizes alone. A file counts for no more than Galley would read of it, and a moved one for none."""
    largest = max(limits.picture_bytes, limits.page_bytes)
    if files * largest <= limits.change_bytes:
        return
    entries = [facts for facts, _path in mirror.difference(span.base, span.head)]
    written = Counter(new for _, mode, _, new, _ in entries if mode.startswith("100"))
    written -= Counter(old for _, _, old, _, status in entries if status == "D")
    ids = "".join(f"{each}\n" for each in written.elements()).encode()
    sizes = mirror.run("cat-file", "--batch-check=%(objectsize)", stdin=ids).split()
    if (total := sum(min(int(size), largest) for size in sizes if size.isdigit())) > limits.change_bytes:
        size, limit = f"{total / MEGABYTE:,.1f} MB", f"{limits.change_bytes / MEGABYTE:,g} MB"
        raise InputError(
            "too-many-bytes",
            Message(
                "The files that the change adds or edits hold at least {size}; the limit is {limit}. "
                "Split it into smaller pull requests.",
                size=size,
                limit=limit,
            ),
        )


def commit_messages(mirror: Mirror, span: CommitRange) -> tuple[str, str, str]:
    """An author, a title and a description, for when GitHub does not give them."""
    log = mirror.text("log", "--reverse", "--no-merges", "--format=%an%n%B", f"{span.base}..{span.head}")
    author, title, body, *_ = [*log.split("\n", 2), "", ""]
    return author, title, body
