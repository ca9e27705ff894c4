"""What a project's `conf.py` may add to its site, beyond what the profile gives the built-in engine."""

import posixpath
import re
from fnmatch import fnmatchcase
from functools import cached_property
from urllib.parse import unquote

from builder.core.text import Format, format_of
from builder.markup.mentions import label_keys, name_key, word_keys
from builder.site.conf_files import folders_above
from builder.site.conf_py import COMPUTED
from builder.site.conf_settings import conf_file, site_settings
from builder.site.customary_markup import CustomaryMarkup, customary_markup
from builder.site.extensions import IMPORTING, INERT, UNKNOWN, Abilities, NameKind, abilities
from builder.site.index import matches_patterns
from builder.site.lookups import find_definers
from builder.site.plain_settings import SECTION_LABELS, SUBSTITUTION, SUBSTITUTIONS
from builder.site.site import Site

_NOT_SOURCES = ("templates_path", "html_static_path", "html_extra_path")
_ADDS_DIRECTIVE = ("add_directive", "register_directive", "add_object_type", "add_crossref_type")
_ADDS_ROLE = (
    *("add_role", "add_generic_role", "add_object_type", "add_crossref_type"),
    *("register_local_role", "register_canonical_role", "register_generic_role"),
)
_ADDS_ANYTHING = (
    *("add_domain", "add_directive_to_domain", "add_role_to_domain", "add_autodocumenter"),
    *("add_transform", "add_post_transform", "add_source_parser"),
)
_EVENTS_THAT_DEFINE_NOTHING = re.compile(r"html-.+|build-finished|autodoc-.+|linkcheck-.+")
_WRITES_FILES = ("system", "run", "call", "check_call", "Popen", "write", "write_text", "copy", "copytree")
# Settings that change how a page reads, and so what a preview lacks.
_SHOWING_SETTINGS = (
    *("rst_prolog", "rst_epilog", "default_role", "primary_domain", SUBSTITUTIONS),
    *("extlinks", "numfig", "todo_include_todos"),
)
_FILE_NAME = re.compile(
    r"(?:[^.]*\.(?:py|txt|csv|json|ya?ml|toml|sh|cfg|ini|c|h|cpp|js|css|log|zip|gz)"
    r"|.*\.(?:rst|md|ipynb|html?|png|jpe?g|gif|svg|pdf))",
    re.IGNORECASE,
)
_SUMMARY_FOLDER = re.compile(r":toctree:[ \t]*+(\S*+)")
_SUBMODULE = re.compile(r"^[ \t]*+path *+=(.+)", re.MULTILINE)
_MOST_IGNORED = 1000
_LONGEST_NAME = 500


class UnrunConf:
    """Errs towards "may define": the worst that follows is a hint in place of an error."""

    def __init__(self, site: Site, language: str) -> None:
        self._site, self._language = site, language
        self._folder = site.layout.folder(language)
        self._file = conf_file(site, language)
        self.conf = self._file.conf

    @cached_property
    def _extensions(self) -> dict[str, Abilities]:
        """Those that the built-in engine does not run."""
        own = site_settings(self._site, self._language)["extensions"]
        named = [*self.conf["extensions"], *self.conf.calls.get("setup_extension", ())]
        idle = [each for each in own if each.startswith(IMPORTING)]
        return {name: abilities(name) for name in [each for each in named if each not in own] + idle}

    def _added_by(self, methods: tuple[str, ...]) -> list[str]:
        return [name for method in methods for name in self.conf.calls.get(method, ())]

    @cached_property
    def _has_unknown_code(self) -> bool:
        events = self.conf.calls.get("connect", ())
        return (
            self.conf.is_opaque
            or UNKNOWN in self._extensions.values()
            or not self.conf.calls.keys().isdisjoint(_ADDS_ANYTHING)
            or not all(map(_EVENTS_THAT_DEFINE_NOTHING.fullmatch, events))
        )

    @property
    def may_rewrite_pages(self) -> bool:
        has_unknown = self.conf.is_opaque or UNKNOWN in self._extensions.values()
        return has_unknown or "source-read" in self.conf.calls.get("connect", ())

    @cached_property
    def _prolog(self) -> str:
        return name_key("\n".join(self.conf["rst_prolog"] + self.conf["rst_epilog"]))

    @cached_property
    def _prolog_is_computed(self) -> bool:
        """Apart from the values of its definitions, as in `.. |version| replace:: {version}`."""
        lines = "\n".join(self.conf["rst_prolog"] + self.conf["rst_epilog"]).split("\n")
        return "include::" in self._prolog or any(COMPUTED in line.partition(": ")[0] for line in lines)

    def _prolog_has(self, *spellings: str) -> bool:
        return self._prolog_is_computed or any(name_key(each) in self._prolog for each in spellings)

    def _differs(self, setting: str) -> bool:
        is_followed = setting in self._file.settings.keys() - self._file.values.in_doubt
        return bool(self.conf[setting]) and setting not in self._site.profile.sphinx and not is_followed

    @property
    def _has_other_domain(self) -> bool:
        return self._differs("primary_domain") and self.conf["primary_domain"] != ["py"]

    def _has_markup(self, name: str, patterns: list[str], added: list[str]) -> bool:
        return (
            self._has_unknown_code
            or self._has_other_domain
            or any(each.lower() == name.removeprefix("std:") or COMPUTED in each for each in added)
            or any(re.fullmatch(pattern, name) for pattern in patterns)
        )

    @cached_property
    def _customary(self) -> CustomaryMarkup:
        """Where the settings are kept outside the repository, only its pages tell of them."""
        has_settings = self._file.path or self._site.profile.complete
        return CustomaryMarkup() if has_settings else customary_markup(self._site, self._language)

    def _has_directive(self, name: str) -> bool:
        patterns = [each.directives for each in self._extensions.values()]
        return self._has_markup(name, patterns, self._added_by(_ADDS_DIRECTIVE))

    def _has_role(self, name: str) -> bool:
        patterns = [each.roles for each in self._extensions.values()]
        added = self._added_by(_ADDS_ROLE) + self.conf["extlinks"]
        return self._has_markup(name, patterns, added) or self._prolog_has(f"role:: {name}")

    @cached_property
    def _other_projects(self) -> list[str]:
        return self.conf["intersphinx_mapping"]

    @cached_property
    def _sections(self) -> set[str]:
        labelled = SECTION_LABELS in self._extensions
        scans = self._site.scans.values() if labelled else ()
        return {title for scan in scans for title in scan.mentions.sections}

    @cached_property
    def _has_own_directives(self) -> bool:
        return any(each.directives for each in self._extensions.values()) or bool(
            self._added_by(_ADDS_DIRECTIVE)
        )

    @cached_property
    def _myst_extensions(self) -> list[str]:
        """Those beyond the profile's, whose syntax a scan does not know."""
        own = self._site.profile.sphinx.get("myst_enable_extensions", ())
        return [each for each in self.conf["myst_enable_extensions"] if each not in own]

    def _has_label(self, name: str) -> bool:
        if self._has_unknown_code or self._other_projects or self._added_by(_ADDS_DIRECTIVE):
            return True
        if any(each.labels for each in self._extensions.values()) or self._prolog_has(
            f"_{name}:", f"[{name}]"
        ):
            return True
        if not self._sections.isdisjoint((name_key(name), name_key(name.partition(":")[2]))):
            return True
        if any(f"({name})=" in each for each in self._file.settings.get(SUBSTITUTIONS, {}).values()):
            return True
        keys = label_keys(name) + word_keys(name)[-1:]
        # It may be inside a directive that was left out, or be MyST's `{#name}`.
        is_unread = self._has_own_directives or any(
            each.startswith("attrs_") for each in self._myst_extensions
        )
        return is_unread and bool(find_definers(self._site, self._language, keys))

    def _is_ignored_by_git(self, file: str) -> bool:
        """By name or by folder. A pattern such as `*.png` more often hides a file that was never added."""
        for folder in folders_above(file):
            parts = file.removeprefix(folder).split("/")
            for line in self._ignored(folder):
                pattern = line.strip("/").removeprefix("**/").split("/")
                anchored = "/" in line.rstrip("/") and not line.startswith("**/")
                for start in range(1 if anchored else len(parts)):
                    named = parts[start : start + len(pattern)]
                    if len(named) == len(pattern) and all(map(fnmatchcase, named, pattern)):
                        return True
        return False

    def _ignored(self, folder: str) -> list[str]:
        lines = self._site.text(f"{folder}.gitignore").split()
        return [line for line in lines[:_MOST_IGNORED] if line[0] not in "#!*" or line.startswith("**/")]

    @cached_property
    def submodules(self) -> tuple[str, ...]:
        return tuple(f"{path.strip()}/" for path in _SUBMODULE.findall(self._site.text(".gitmodules")))

    @cached_property
    def _summary_folders(self) -> set[str]:
        """Where autosummary writes a page for each entry."""
        if "sphinx.ext.autosummary" not in self._extensions:
            return set()
        pages = self._site.index(self._language).documents.values()
        return {
            self._site.layout.resolve(page, folder)
            for page in pages
            for folder in _SUMMARY_FOLDER.findall(self._site.text(page))
        }

    @cached_property
    def _folders(self) -> set[str]:
        return {folder for path in self._site.snapshot.files for folder in folders_above(path)}

    @cached_property
    def _stems(self) -> set[str]:
        """Of the files that may be pages, though Galley does not read them."""
        suffixes = tuple(self.conf["source_suffix"] + self._added_by(("add_source_suffix",)))
        any_suffix = self._has_unknown_code or COMPUTED in suffixes
        files = (path for path in self._site.snapshot.files if not format_of(path))
        return {posixpath.splitext(path)[0] for path in files if any_suffix or path.endswith(suffixes)}

    def _is_built(self, file: str) -> bool:
        """Whether there is a sign that the build has a file which the repository lacks."""
        if not self._file.path:
            return False
        if file.startswith("../"):
            return not self._folder  # the docs folder was given alone, without its repository
        folder, name = posixpath.split(file)
        stem = file.rpartition(".")[0] if format_of(file) else file.removesuffix(".html")
        writes = self._has_unknown_code or not self.conf.calls.keys().isdisjoint(_WRITES_FILES)
        names = {posixpath.basename(each) for each in self.conf.strings} if writes else ()
        copied = (
            f"{self._folder}{each}/{file.removeprefix(self._folder)}" for each in self.conf["html_extra_path"]
        )
        return (
            name in names
            or stem.removeprefix(self._folder) in self.conf["html_additional_pages"]
            or any(posixpath.normpath(each) in self._site.snapshot.files for each in copied)
            or self._is_ignored_by_git(file)
            or file.startswith(self.submodules)
            or (writes and f"{folder}/".lstrip("/") not in self._folders)
        )

    def _has_page(self, file: str) -> bool:
        folder = posixpath.dirname(file)
        stem = file.rpartition(".")[0] if format_of(file) else file.removesuffix(".html")
        generates = any(each.pages for each in self._extensions.values())
        return (
            self._is_built(file)
            or not self._stems.isdisjoint((stem, posixpath.splitext(file)[0]))
            or (generates and file.startswith(self._folder) and f"{folder}/".lstrip("/") not in self._folders)
            or ((folder or ".") in self._summary_folders and "." in posixpath.basename(stem))
        )

    def _has_home(self, folder: str) -> bool:
        home = self._site.layout.home(self._language)
        return any(folder + home + suffix in self._site.snapshot.files for suffix in Format)

    def _is_in_a_site_below(self, path: str, file: str) -> bool:
        """A `conf.py` with no home page beside it may serve several sites, where `/` is each one's folder."""
        if not self._file.path or self._has_home(self._folder):
            return False
        inner = file.removeprefix(self._folder)
        if not re.search(rf"(?<![\w./])/{re.escape(inner)}", self._site.text(path)):
            return False
        roots = (
            each for each in folders_above(path) if each.startswith(self._folder) and self._has_home(each)
        )
        files = (root + inner + suffix for root in roots for suffix in ("", *Format))
        return any(each in self._site.snapshot.files for each in files)

    def _has_address(self, kind: NameKind, path: str, target: str) -> bool:
        project, colon, _ = target.partition(":")
        is_template = "{{" in target and SUBSTITUTION in self._myst_extensions
        if is_template or (colon and project in self.conf["myst_url_schemes"]):
            return True
        may_be_elsewhere = colon or "intersphinx_disabled_reftypes" in self.conf.possible
        has_other_projects = self._other_projects or (colon and self._has_unknown_code)
        if kind is NameKind.PAGE and has_other_projects and may_be_elsewhere:
            return True
        file = self._site.layout.resolve(path, target)
        if self._is_in_a_site_below(path, file):
            return True
        if kind is NameKind.FILE:
            return self._is_built(file)
        is_named = kind is NameKind.LINK and may_be_name(target) and self._has_label(target)
        return is_named or self._has_page(file)

    def may_define(self, kind: NameKind, name: str, path: str) -> bool:
        """`path` is that of the page with the name. An address is given as the page has it."""
        name = name[:_LONGEST_NAME]
        match kind:
            case NameKind.DIRECTIVE:
                return self._has_directive(name.lower()) or name.lower() in self._customary.directives
            case NameKind.OPTION:
                return self._has_directive(name.lower())
            case NameKind.ROLE:
                return self._has_role(name.lower()) or name.lower() in self._customary.roles
            case NameKind.LEXER:
                return self._has_unknown_code or "add_lexer" in self.conf.calls or bool(self.conf["lexers"])
            case NameKind.SUBSTITUTION:
                return self._has_unknown_code or self._prolog_has(f"|{name}|")
            case NameKind.TARGET:
                return self.conf.is_opaque or self._prolog_has(f"_{name}:")
            case NameKind.LABEL:
                return self._has_label(name)
            case NameKind.SETTING:
                return self.conf.is_opaque or self._differs(name)
        return self._has_address(kind, path, unquote(name))

    def leaves_out(self, path: str) -> bool:
        """Whether the project's own build surely reads no page from this file."""
        folders = (
            posixpath.normpath(each) for setting in _NOT_SOURCES for each in self.conf.patterns(setting)
        )
        patterns = (*self.conf.patterns("exclude_patterns"), *folders)
        return matches_patterns(patterns, self._folder, path)

    def suppresses(self, category: str) -> bool:
        kind = category.partition(".")[0]
        return not {category, kind, f"{kind}.*"}.isdisjoint(self.conf.certain.get("suppress_warnings", ()))

    @property
    def lacking(self) -> list[str]:
        """The extensions and settings that change what a page shows, and that a preview does without."""
        extensions = [
            name
            for name, able in self._extensions.items()
            if COMPUTED not in name and (able != INERT or name == SECTION_LABELS)
        ]
        has_setup = self._added_by(_ADDS_DIRECTIVE + _ADDS_ROLE) or (
            self._has_unknown_code and not extensions
        )
        settings = list(filter(self._differs, _SHOWING_SETTINGS))
        followed = site_settings(self._site, self._language).get("myst_enable_extensions", ())
        settings += ["myst_enable_extensions"] * bool(set(self._myst_extensions).difference(followed))
        return extensions + settings + ["setup()"] * bool(has_setup)


def may_be_name(target: str) -> bool:
    """Whether a Markdown link may lead to a label or an object, and not to a file."""
    return "/" not in target and not _FILE_NAME.fullmatch(target)


def unrun_conf(site: Site, language: str) -> UnrunConf:
    return site.kept((UnrunConf, language), lambda: UnrunConf(site, language))
