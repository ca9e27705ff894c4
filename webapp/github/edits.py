"""Lint fixes and suggestions as edits to a revision's files."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from builder.core.errors import InputError
from builder.core.findings import Edit, Finding, Severity
from builder.core.messages import Message
from builder.core.text import Source
from builder.markup import apply_fixes
from builder.sources import ChangeKind
from webapp.accounts.models import User
from webapp.drafts.bases import base_file
from webapp.drafts.models import File, content, keep
from webapp.github.markdown import plain
from webapp.github.reports import new_findings
from webapp.jobs.models import INTERACTIVE
from webapp.jobs.queue import job
from webapp.previews.loaded_projects import load_project
from webapp.previews.models import Revision
from webapp.previews.site_ref import SiteRef
from webapp.reviews import threads
from webapp.reviews.models import Comment, Placement, Side
from webapp.reviews.placing import placements
from webapp.reviews.prose import lines_of
from webapp.reviews.sources import document_at

MOST_SUGGESTED = 50  # in one go; GitHub may time out on a review with many more
_SUGGESTION = Message("A suggestion")


def fixable(revision: Revision) -> list[Finding]:
    """Only certain fixes, and only in the pull request's own files."""
    untouched = set(revision.pages.filter(kind=ChangeKind.AFFECTED).values_list("path", flat=True))
    # One catalog may have both edited and affected pages.
    untouched -= set(revision.pages.exclude(kind=ChangeKind.AFFECTED).values_list("path", flat=True))
    return [each for each in new_findings(revision) if each.fix and each.path not in untouched]


def uncertain_fixes(revision: Revision) -> dict[str, Finding]:
    """Edits that a person accepts one at a time, as fixes, by a key that names each."""
    found = (each for each in new_findings(revision) if each.suggestion)
    return {
        f"{each.path}:{each.line}:{each.column}:{each.rule}": replace(
            each, fix=each.suggestion, suggestion=None
        )
        for each in found
    }


def open_suggestions(revision: Revision) -> list[tuple[Comment, Placement]]:
    """Those whose lines still read as they did when the suggestion was written."""
    comments = Comment.objects.filter(thread__preview=revision.preview_id, suggestion__isnull=False)
    comments = comments.filter(thread__resolved=False, thread__side=Side.HEAD).select_related(
        "thread", "user"
    )
    wanted = [each for each in comments if not each.thread.is_generated]
    placed = placements(revision, [each.thread for each in wanted])
    pairs = ((each, placed.get(each.thread_id)) for each in wanted)
    return [(each, at) for each, at in pairs if at and not at.outdated and at.excerpt == each.replaces]


def _span(finding: Finding) -> range:
    edits = finding.fix or ()
    return range(min(each.line for each in edits), max(each.end_line for each in edits) + 1)


@dataclass(frozen=True)
class LineReplacement:
    path: str
    line: int
    end_line: int
    text: str  # as a suggestion is stored, so empty removes the lines


@dataclass(frozen=True)
class Edits:
    site: SiteRef
    replacements: list[LineReplacement]
    fixes: list[Finding]


def _as_fix(wanted: LineReplacement, source: Source) -> Finding:
    """So that one function makes every edit, keeping the file's byte order mark and line endings."""
    lines = source.text.split("\n")
    edit = Edit(
        wanted.line, 1, wanted.end_line, len(lines[wanted.end_line - 1]) + 1, "\n".join(lines_of(wanted.text))
    )
    if not wanted.text and wanted.end_line < len(lines):
        edit = replace(edit, end_line=wanted.end_line + 1, end_column=1)
    return Finding(wanted.path, edit.line, 1, edit.line, 1, "", Severity.HINT, _SUGGESTION, fix=(edit,))


@job("github.edited_files", INTERACTIVE)
def edited_files(request: Edits) -> dict[str, File]:
    """A fix on a line that a suggestion replaces is left out."""
    loaded, files = load_project(request.site.project_id), {}
    for path in sorted({each.path for each in request.replacements} | {each.path for each in request.fixes}):
        file = base_file(loaded, request.site, path)
        source = Source.decode(path, content(file.blob) or b"")
        wanted = [each for each in request.replacements if each.path == path]
        taken = {line for each in wanted for line in range(each.line, each.end_line + 1)}
        fixes = [each for each in request.fixes if each.path == path and taken.isdisjoint(_span(each))]
        edited = apply_fixes(source, [*(_as_fix(each, source) for each in wanted), *fixes])
        if edited != source.raw:
            files[path] = replace(file, blob=keep(edited.encode()))
    return files


def replacements(chosen: Sequence[tuple[Comment, Placement]]) -> list[LineReplacement]:
    """Neighbours are joined, since of two edits that touch only the first would be made."""
    joined: list[LineReplacement] = []
    for comment, at in sorted(chosen, key=lambda pair: (pair[1].path, pair[1].line)):
        last, text = joined[-1] if joined else None, comment.suggestion or ""
        if last is None or last.path != at.path or at.line > last.end_line + 1:
            joined.append(LineReplacement(at.path, at.line, at.end_line, text))
        elif at.line > last.end_line:
            both = "".join(f"{line}\n" for line in lines_of(last.text) + lines_of(text))
            joined[-1] = replace(last, end_line=at.end_line, text=both)
        else:
            raise InputError(
                "overlapping-suggestions",
                Message(
                    "Two suggestions change line {line} of {path}. Choose one of them.",
                    line=at.line,
                    path=at.path,
                ),
            )
    return joined


def _by_lines(findings: list[Finding]) -> Iterator[tuple[int, int, list[Finding]]]:
    """Fixes that share a line are one suggestion, since GitHub can apply only one to it."""
    group: list[Finding] = []
    last = 0
    for finding in sorted(findings, key=lambda each: _span(each).start):
        if group and _span(finding).start > last:
            yield _span(group[0]).start, last, group
            group = []
        group.append(finding)
        last = max(last, _span(finding)[-1])
    if group:
        yield _span(group[0]).start, last, group


def unsuggested(revision: Revision) -> list[Finding]:
    taken = {
        (at.path, line) for _, at in open_suggestions(revision) for line in range(at.line, at.end_line + 1)
    }
    return [each for each in fixable(revision) if taken.isdisjoint((each.path, n) for n in _span(each))]


def suggest_fixes(revision: Revision, user: User, language: str) -> int:
    """As the user's own comments, which go to GitHub with their review. Gives their number."""
    by_path, made = defaultdict(list), 0
    for finding in unsuggested(revision):
        by_path[finding.path].append(finding)
    for path, findings in by_path.items():
        document = document_at(revision, path)
        for first, last, group in _by_lines(findings):
            if made == MOST_SUGGESTED:
                return made
            fixed = apply_fixes(Source(path, document.text), group).removesuffix("\n").split("\n")
            last = min(last, len(document.lines))
            first, after = min(first, last), len(document.lines) - last
            suggestion = "".join(f"{line}\n" for line in fixed[first - 1 : len(fixed) - after])
            words = "\n".join(dict.fromkeys(plain(each.message.say(language)) for each in group))
            remark = threads.Remark(words, suggestion)
            threads.start_thread(
                revision, threads.Target(path, first, last), user, remark, rule=group[0].rule
            )
            made += 1
    return made
