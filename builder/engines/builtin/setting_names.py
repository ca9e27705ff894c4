"""Checks the keys of a profile's `[sphinx]`. Sphinx itself would pass over one that it does not know."""

import io
import tempfile
from pathlib import Path

from sphinx.application import Sphinx
from sphinx.errors import SphinxError
from sphinx.util.docutils import docutils_namespace

from builder.core.errors import OperatorError
from builder.core.messages import Message, sentences
from builder.profiles import Profile
from builder.profiles.unknown_keys import unknown_key

_READ_BY_GALLEY = ("intersphinx_mapping",)  # with or without its extension


def _unusable(profile: Profile, cause: object) -> OperatorError:
    said = Message(
        "The Sphinx settings of the profile {name} cannot be used: {cause}", name=profile.name, cause=cause
    )
    return OperatorError("bad-profile", said)


def check_setting_names(profile: Profile) -> None:
    """Only an application knows its extensions' settings. Starting one takes most of a second."""
    extensions = {"extensions": profile.sphinx.get("extensions", [])}
    with tempfile.TemporaryDirectory(prefix="galley-settings-") as name, docutils_namespace():
        folder = Path(name)
        try:
            app = Sphinx(
                folder, None, folder / "out", folder / "doctrees", "dummy", extensions, None, io.StringIO()
            )
        except SphinxError as error:
            raise _unusable(profile, error) from error
    known = {"extensions", *_READ_BY_GALLEY, *(setting.name for setting in app.config)}
    if unknown := sorted(profile.sphinx.keys() - known):
        raise _unusable(profile, sentences(*(unknown_key(("sphinx", key), known) for key in unknown)))
