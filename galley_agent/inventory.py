"""Every name that the project defines, for lint rules and completion."""

from __future__ import annotations

import re

from docutils.parsers.rst import directives, roles
from docutils.parsers.rst.languages import en

from galley_agent.loaded_site import LoadedSite

_SUBSTITUTION = re.compile(r"^[ \t]*\.\. +\|([^|\n]+)\| ", re.MULTILINE)
_ROLE = re.compile(r"^[ \t]*\.\. +role:: +([\w:.+-]+)", re.MULTILINE)


def _markup_names(site: LoadedSite, table: str) -> set[str]:
    """Those of the primary and the standard domain need no prefix."""
    names = set()
    for domain in site.env.domains.values():
        own = set(getattr(domain, table))
        names |= {f"{domain.name}:{name}" for name in own}
        if domain.name in ("std", site.app.config.primary_domain):
            names |= own
    return names


def objects_of(site: LoadedSite) -> list[list[str]]:
    return [
        [domain.name, kind, name, docname, str(shown)]
        for domain in site.env.domains.values()
        for name, shown, kind, docname, _anchor, _priority in domain.get_objects()
    ]


def vocabulary_of(site: LoadedSite) -> dict[str, list[str]]:
    """What every page may use."""
    config = site.app.config
    around_every_page = f"{config.rst_prolog or ''}\n{config.rst_epilog or ''}"
    known_roles = {*en.roles, *roles._role_registry, *roles._roles}  # type: ignore[attr-defined]
    known_directives = {*en.directives, *directives._directives}  # type: ignore[attr-defined]
    substitutions = {"version", "release", "today", "translation progress"}
    substitutions |= {*_SUBSTITUTION.findall(around_every_page), *getattr(config, "myst_substitutions", {})}
    return {
        "directives": sorted(known_directives | _markup_names(site, "directives")),
        "roles": sorted(
            {*known_roles, *_markup_names(site, "roles"), *_ROLE.findall(around_every_page)} - {""}
        ),
        "substitutions": sorted(substitutions),
    }
