"""A whole review as one file."""

import re
from itertools import groupby

from webapp.accounts.models import User
from webapp.previews.models import Revision
from webapp.reviews.dismissals import dismissed_findings
from webapp.reviews.models import Verdict
from webapp.reviews.presenting import Json, dismissal_json, reviews_json, threads_json
from webapp.reviews.prose import lines_of
from webapp.wording import say

_SPECIAL = re.compile(r"[\\`*_\[\]<>&#|~]")


def export_json(revision: Revision, viewer: User | None, address: str) -> Json:
    preview, threads = revision.preview, threads_json(revision, viewer, address)
    return {
        "project": preview.project.slug,
        "pr": preview.pr,
        "title": preview.title,
        "url": address,
        "head": revision.head,
        "reviews": reviews_json(preview),
        "threads": sorted(threads, key=lambda thread: (thread["path"], thread["line"])),
        "dismissed": [dismissal_json(*pair) for pair in dismissed_findings(revision)],
    }


def _plain(text: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", " ".join(text.split()))


def _fenced(text: str, language: str = "") -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text}\n{fence}"


def _quoted(body: str) -> str:
    """In a quotation, a fence that is left open ends with the comment."""
    return "\n".join(f"> {line}".rstrip() for line in body.split("\n")) if body else ""


def _signed(written: Json) -> str:
    return f"**{_plain(written['author'])}**, {written['created_at']:%Y-%m-%d %H:%M} UTC"


def _thread(thread: Json) -> list[str]:
    lines = "–".join(map(str, sorted({thread["line"], thread["end_line"]})))
    states = [say("resolved", "已解决") if thread["resolved"] else say("open", "未解决")]
    states += [say("outdated", "已过时")] if thread["outdated"] else []
    parts = [f"### [{say(f'Line {lines}', f'第 {lines} 行')}]({thread['url']}) ({', '.join(states)})"]
    if place := thread["docstring"]:
        parts.append(f"Docstring: {_plain(place['file'])}:{place['line']} ({_plain(place['origin'])})")
    parts.append(_fenced(thread["quote"] or thread["original"]["source"]))
    if thread["outdated"] and thread["source"] is not None:
        parts += [say("Now:", "现为："), _fenced(thread["source"])]
    for comment in thread["comments"]:
        parts += [_signed(comment), _quoted(comment["body"])]
        if (suggestion := comment["suggestion"]) is not None:
            marked = [f"-{line}" for line in comment["replaces"].split("\n")]
            marked += [f"+{line}" for line in lines_of(suggestion)]
            parts.append(_fenced("\n".join(marked), "diff"))
    return parts


def as_markdown(review: Json) -> str:
    verdicts = {
        Verdict.APPROVE: say("approved", "批准"),
        Verdict.COMMENT: say("commented", "评论"),
        Verdict.REQUEST_CHANGES: say("requested changes", "要求修改"),
    }
    label = f"#{review['pr']} " if review["pr"] else ""
    parts = [f"# {_plain(label + review['title'])}", f"<{review['url']}> ({review['head'][:7]})"]
    for each in review["reviews"]:
        parts += [
            f"{_signed(each)}: {verdicts[each['verdict']]} ({each['revision'][:7]})",
            _quoted(each["body"]),
        ]
    for path, threads in groupby(review["threads"], key=lambda thread: thread["path"]):
        parts += [f"## {_plain(path)}", *(part for thread in threads for part in _thread(thread))]
    if review["dismissed"]:
        parts.append(f"## {say('Dismissed findings', '已忽略的问题')}")
    for each in review["dismissed"]:
        where = f"{each['path']}:{each['line']} {each['rule']}"
        parts += [f"{_plain(where)}, **{_plain(each['author'])}**", _quoted(each["reason"])]
    return "\n\n".join(filter(None, parts)) + "\n"
