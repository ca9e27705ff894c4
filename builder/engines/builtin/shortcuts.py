"""The shortcuts through docutils that both engines take, and one that needs Galley's own Sphinx."""

from copy import copy
from typing import Any

import sphinx.util.docutils
from docutils.utils import DependencyList

from galley_agent.shortcuts import speed_up_docutils

_get_settings = sphinx.util.docutils._get_settings
_known_settings: dict[str, Any] = {}


def _settings(reader: type, parser: object, *, defaults: dict[str, Any], **options: Any) -> Any:
    """For every page, docutils sets up a parser of command lines only to ask it for its defaults."""
    plain = {name: value for name, value in defaults.items() if name != "env"}
    key = repr((reader, type(parser), plain, options))
    if key not in _known_settings:
        _known_settings[key] = _get_settings(reader, parser, defaults=plain, **options)  # type: ignore[arg-type]
    settings = copy(_known_settings[key])
    settings.record_dependencies = DependencyList()
    vars(settings).update({name: defaults[name] for name in defaults.keys() - plain.keys()})
    return settings


def take_shortcuts() -> None:
    speed_up_docutils()
    sphinx.util.docutils._get_settings = _settings  # type: ignore[assignment]
