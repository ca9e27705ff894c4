"""A whole review as one file."""

import re
from itertools import groupby

from webapp.accounts.models import User
from webapp.previews.models import Revision
from webapp.reviews.dismissals import dismissed_findings, lapsed_dismissals
from webapp.reviews.models import Side, Verdict
from webapp.reviews.presenting import Json, dismissal_json, lapsed_dismissal_json, reviews_json, threads_json
from webapp.reviews.prose import has_live_markup, lines_of
from webapp.reviews.reviewing import viewed_marks
from webapp.wording import say

_SPECIAL = re.compile(r"[\\`*_\[\]<>&#|~]")


def export_json(revision: Revision, viewer: User | None, address: str) -> Json:
    preview, threads = revision.preview, threads_json(revision, viewer, address)
    dismissed = dismissed_findings(revision)
    lapsed = lapsed_dismissals(revision, (dismissal for _, dismissal in dismissed))
    return {
        "project": preview.project.slug,
        "pr": preview.pr,
        "title": preview.title,
        "url": address,
        "base": revision.base,
        "head": revision.head,
        "reviews": reviews_json(preview, viewer),
        "threads": sorted(threads, key=lambda thread: (thread["path"], thread["line"])),
        "dismissed": [dismissal_json(*pair) for pair in dismissed],
        "lapsed_dismissals": [lapsed_dismissal_json(each) for each in lapsed],
        "viewed": [{"path": mark.path, "author": mark.user.username} for mark in viewed_marks(revision)],
    }


def _plain(text: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", " ".join(text.split()))


def _fenced(text: str, language: str = "") -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text}\n{fence}"


def _quoted(body: str) -> str:
    """In a quotation, a fence that is left open ends with the comment. HTML stays text, as in Galley."""
    quotation = _quotation(body)
    return _quotation(_fenced(body, "text")) if has_live_markup(quotation) else quotation


def _quotation(body: str) -> str:
    return "\n".join(f"> {line}".rstrip() for line in body.split("\n")) if body else ""


def _signed(written: Json) -> str:
    return f"**{_plain(written['author'])}**, {written['created_at']:%Y-%m-%d %H:%M} UTC"


def _thread(thread: Json) -> list[str]:
    lines = "–".join(map(str, sorted({thread["line"], thread["end_line"]})))
    place = say("Line {lines}", lines=lines)
    if thread["side"] == Side.BASE:
        place = say("Line {lines} before the change", lines=lines)
    states = [say("resolved") if thread["resolved"] else say("open")]
    states += [say("outdated")] if thread["outdated"] else []
    parts = [f"### [{place}]({thread['url']}) ({', '.join(states)})"]
    if docstring := thread["docstring"]:
        parts.append(
            f"Docstring: {_plain(docstring['file'])}:{docstring['line']} ({_plain(docstring['origin'])})"
        )
    parts.append(_fenced(thread["quote"] or thread["original"]["source"]))
    if thread["outdated"] and thread["source"] is not None:
        parts += [say("Now:"), _fenced(thread["source"])]
    for comment in thread["comments"]:
        parts += [_signed(comment), _quoted(comment["body"])]
        if (suggestion := comment["suggestion"]) is not None:
            marked = [f"-{line}" for line in comment["replaces"].split("\n")]
            marked += [f"+{line}" for line in lines_of(suggestion)]
            parts.append(_fenced("\n".join(marked), "diff"))
    return parts


def _dismissals(title: str, dismissals: list[Json]) -> list[str]:
    parts = [f"## {title}"] if dismissals else []
    for each in dismissals:
        commit = f" ({each['revision'][:7]})" if "revision" in each else ""
        finding = _plain(f"{each['path']}:{each['line']}{commit} {each['rule']}: {each['message']}")
        parts += [f"### {finding}", _signed(each), _quoted(each["reason"])]
    return parts


def _viewed(marks: list[Json]) -> list[str]:
    rows = [
        f"- {_plain(path)}: {', '.join(_plain(mark['author']) for mark in of_page)}"
        for path, of_page in groupby(marks, key=lambda mark: mark["path"])
    ]
    return ["## " + say("Viewed"), "\n".join(rows)] if rows else []


def as_markdown(review: Json) -> str:
    verdicts = {
        Verdict.APPROVE: say("approved"),
        Verdict.COMMENT: say("commented"),
        Verdict.REQUEST_CHANGES: say("requested changes"),
    }
    label = f"#{review['pr']} " if review["pr"] else ""
    parts = [f"# {_plain(label + review['title'])}", f"<{review['url']}> ({review['head'][:7]})"]
    for each in review["reviews"]:
        commit = each["revision"][:7] + (say(", outdated") if each["outdated"] else "")
        parts += [f"{_signed(each)}: {verdicts[each['verdict']]} ({commit})", _quoted(each["body"])]
    for path, threads in groupby(review["threads"], key=lambda thread: thread["path"]):
        parts += [f"## {_plain(path)}", *(part for thread in threads for part in _thread(thread))]
    parts += _dismissals(say("Dismissed findings"), review["dismissed"])
    parts += _dismissals(say("Dismissals that no longer apply"), review["lapsed_dismissals"])
    parts += _viewed(review["viewed"])
    return "\n\n".join(filter(None, parts)) + "\n"
