"""Which commits a pull request is the difference between."""

import re
from dataclasses import dataclass

from builder.errors import InputError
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
            f"“{text[:80]}” is not a pull request. Give its number, such as 4497, or its URL.",
            f"“{text[:80]}”不是有效的 PR。请输入编号（如 4497）或链接。",
        )
    named = match["repository"] or match["short"]
    if named and repository and named.lower() != repository.lower():
        raise InputError(
            "other-repository",
            f"That pull request is in {named}, but this project is {repository}.",
            f"该 PR 属于 {named}，而本项目是 {repository}。",
        )
    return number


@dataclass(frozen=True)
class Target:
    """What GitHub says a pull request is aimed at."""

    branch: str
    commit: str = ""  # where that branch stood


@dataclass(frozen=True)
class Span:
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
        f"Commit {head[:10]} shares no history with the branch it is aimed at.",
        f"提交 {head[:10]} 与目标分支没有共同的历史。",
    )


def _target_tip(mirror: Mirror, head: str, target: Target | None) -> tuple[str, str]:
    """The target branch, and a commit of it that does not yet hold `head`."""
    branches, holding = mirror.branches(), mirror.branches(f"--contains={head}")
    default = next(iter(branches), None)
    others = [name for name in branches if name not in holding]
    if target and target.branch in others:
        return target.branch, f"refs/heads/{target.branch}"
    known = [target.branch] if target and target.branch in holding else []
    for branch in known or sorted(holding, key=lambda name: name != default):
        if tip := _before_merge(mirror, head, branch):
            return branch, tip
        if known or branch == default:  # fast-forwarded: git alone cannot tell where it began
            stood = target and target.commit != head and mirror.find_commit(target.commit)
            return branch, stood or mirror.find_commit(f"{head}^") or head
    # Given several branches, git finds the newest commit that `head` shares with any of them.
    nearest = others and mirror.merge_base(head, *(f"refs/heads/{name}" for name in others))
    if not nearest:
        raise _no_base(head)
    candidates = mirror.branches(f"--contains={nearest}")
    return next(name for name in others if name in candidates), nearest


def find_span(mirror: Mirror, head: str, target: Target | None, commit: str = "") -> Span:
    """With `commit`, the pull request as it stood at that earlier commit."""
    branch, tip = _target_tip(mirror, head, target)
    chosen = mirror.commit(commit) if commit else head
    base = mirror.merge_base(chosen, tip)
    if base is None:
        raise _no_base(chosen)
    if chosen != head and (base == chosen or mirror.merge_base(chosen, head) != chosen):
        raise InputError(
            "commit-not-in-pr",
            f"Commit {chosen[:10]} is not one of this pull request's commits.",
            f"提交 {chosen[:10]} 不属于此 PR。",
        )
    return Span(chosen, base, branch)


def commit_messages(mirror: Mirror, span: Span) -> tuple[str, str, str]:
    """An author, a title and a description, for when GitHub does not give them."""
    log = mirror.text("log", "--reverse", "--no-merges", "--format=%an%n%B", f"{span.base}..{span.head}")
    author, title, body, *_ = [*log.split("\n", 2), "", ""]
    return author, title, body
