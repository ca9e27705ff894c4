"""Why some of a change's documentation files give no page."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Sequence

from builder.core.messages import Message, comma_list
from builder.core.notices import Notice
from builder.core.text import FORMATS, format_of, intended_format
from builder.pipeline.catalog_changes import why_no_page
from builder.pipeline.unrun import unrun_notices
from builder.site.dependants import pages_including, pages_showing
from builder.site.layout import Layout
from builder.site.shared_definitions import shared_definitions
from builder.site.site import Site
from builder.sources.changes import Change, ChangeKind

CODE_NOT_RUN = "code-not-run"
_MADE_WITH_CATALOGS = (".pot", ".mo")  # tools write these whenever a catalog or a page changes
_CATALOGS = (".po", *_MADE_WITH_CATALOGS)
_OTHER_MARKUP = (".txt", ".adoc", ".asciidoc", ".mdx", ".myst", ".org", ".qmd", ".rmd", ".inc")
_NOT_PROSE = re.compile(r"requirements|constraints|cmakelists|robots|spelling|wordlist|redirects", re.I)
_FILES_NAMED = 3
_CODE_FILES_NAMED = 50
_LONGEST_NAME = 200
# Beside pages that did change, a README or a stylesheet needs no explanation.
_ONLY_WITHOUT_PAGES = ("outside-source-root", "unused-file")
_DECIDED_BY_CONF = ("configuration", "unused-file")


def _is_other_markup(path: str) -> bool:
    return bool(intended_format(path)) or (
        path.lower().endswith(_OTHER_MARKUP) and not _NOT_PROSE.search(path)
    )


def _folders(site: Site) -> tuple[str, ...]:
    return tuple(dict.fromkeys(map(site.layout.folder, site.layout.codes)))


def _is_around_pages(site: Site, path: str) -> bool:
    return any(path in shared_definitions(site, language).files for language in site.layout.written_codes)


def _reason(site: Site, path: str) -> str | None:
    """None for a file that is no part of the documentation, such as the project's code."""
    root = f"{site.layout.root}/".lstrip("/")
    inside = path.startswith(_folders(site))
    if path.endswith(_CATALOGS):
        return "catalog" if path.startswith(root) or ("LC_MESSAGES/" in path and "doc" in path) else None
    if posixpath.basename(path) == "conf.py" and (inside or path.startswith(root)):
        return "configuration"
    if _is_around_pages(site, path):
        return "configuration"
    if not site.layout.has_pages:
        return "no-documentation" if format_of(path) or _is_other_markup(path) else None
    if inside:
        return "unread-suffix" if _is_other_markup(path) else "unused-file" if root else None
    if format_of(path) and root and path.startswith(root):
        return "outside-languages"
    return "outside-source-root" if format_of(path) or _is_other_markup(path) else None


def _is_used(site: Site, path: str) -> bool:
    return bool(pages_including(site, {path})) or any(
        pages_showing(site, language, {path}) for language in site.layout.written_codes
    )


def _named(paths: Sequence[str], most: int = _FILES_NAMED) -> Message:
    names = comma_list(path[:_LONGEST_NAME] for path in paths[:most])
    if (more := len(paths) - most) > 0:
        return Message("{names} and {count} more", names=names, count=more)
    return names


def _message(site: Site, reason: str, files: Message) -> Message:
    folders = comma_list(folder or "/" for folder in _folders(site))
    match reason:
        case "catalog":
            return Message(
                "No page shows what changed in {files}. A page is translated by the .po file that "
                "locale_dirs and gettext_compact give it, where an entry's msgid is a passage of the page.",
                files=files,
            )
        case "same-translations":
            return Message(
                "No translation changes in {files}: only wrapping, order, comments or empty entries do.",
                files=files,
            )
        case "configuration" if not site.profile.complete:
            return Message(
                "For the change to {files}, a page is listed only if it uses a substitution, link or role "
                "that changed there. conf.py is not run, though every page follows its plain settings.",
                files=files,
            )
        case "configuration":
            return Message("The change to {files} does not show here: conf.py is not run.", files=files)
        case "no-documentation":
            return Message(
                "No page comes from {files}: no Sphinx documentation was found in this repository. "
                "A profile can name its folder.",
                files=files,
            )
        case "unread-suffix":
            return Message(
                "No page comes from {files}: only these suffixes are read as pages: {suffixes}",
                files=files,
                suffixes=comma_list(FORMATS),
            )
        case "unused-file":
            return Message("No page includes or shows {files}.", files=files)
    return Message(
        "No page comes from {files}: pages are read only from {folders}.", files=files, folders=folders
    )


def _code_not_run(left_out: Sequence[str]) -> Notice:
    message = Message(
        "This change's code was not run. The preview is built with the base branch's version of {files}.",
        files=_named(left_out, _CODE_FILES_NAMED),
    )
    return Notice(CODE_NOT_RUN, message)


def new_languages(site: Site) -> list[str]:
    """Those that a change adds to a trusted project as sites of their own, which its base does not build."""
    if site.base is None or site.layout.is_one_site or not site.layout.translations:
        return []
    before = Layout(site.profile, site.base)
    built = {before.folder(code) for code in before.codes}
    return [code for code in site.layout.written_codes if site.layout.folder(code) not in built]


def change_notices(
    site: Site, base: Site, changes: Sequence[Change], pages: Sequence[str], left_out: Sequence[str] = ()
) -> list[Notice]:
    """`pages` are the paths of the pages that the change edits or affects, and `left_out` the session's."""
    is_trusted = site.base is not None
    listed = set(pages)
    by_reason = defaultdict(list)
    for change in (each for each in changes if each.path not in listed or _is_around_pages(site, each.path)):
        path = change.path
        if site.layout.is_catalog(path) and change.kind is not ChangeKind.DELETED:
            by_reason[why_no_page(site, base, change)].append(path)
            continue
        if listed and path.endswith(_MADE_WITH_CATALOGS):
            continue
        reason = _reason(site, path)
        if is_trusted and (listed or path in left_out or reason in _DECIDED_BY_CONF):
            continue
        if not reason or (listed and reason in _ONLY_WITHOUT_PAGES):
            continue
        if not (listed and (_is_used(site, path) or _is_used(base, path))):
            by_reason[reason].append(path)
    said = [Notice(reason, _message(site, reason, _named(paths))) for reason, paths in by_reason.items()]
    if added := new_languages(site):
        message = Message(
            "The pages in {folders} are empty here: a new language is built only with the change's own code.",
            folders=comma_list(map(site.layout.folder, added)),
        )
        said.append(Notice("new-language", message))
    if is_trusted:
        return [_code_not_run(left_out), *said] if left_out else said
    return said + unrun_notices(site, pages)
