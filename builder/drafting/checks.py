"""What a draft may hold: pages and pictures inside the source root, and gettext catalogs."""

import re
from collections.abc import Sequence

from lxml import etree

from builder.core.errors import InputError
from builder.core.limits import Limits
from builder.core.messages import Message, or_list
from builder.core.text import format_of
from builder.markup.catalog import is_catalog
from builder.markup.scan import PICTURE_SUFFIXES
from builder.sources.snapshot import too_large
from builder.sources.typed_input import checked_path

_LONGEST_NAME_BYTES = 255
# Hidden files configure tools, and git refuses the names by which some systems reach `.git`.
_FORBIDDEN_NAME = re.compile(r"\.|git~1", re.IGNORECASE)
_JPEG = rb"\xff\xd8\xff"
_OPENINGS = {
    ".png": rb"\x89PNG\r\n\x1a\n",
    ".jpg": _JPEG,
    ".jpeg": _JPEG,
    ".gif": rb"GIF8[79]a",
    ".webp": rb"(?s)RIFF....WEBP",
}


def is_picture(path: str) -> bool:
    return path.lower().endswith(PICTURE_SUFFIXES)


def checked_draft_path(typed: str, folders: Sequence[str]) -> str:
    """`folders` are the source folders, each ending in a slash."""
    path = checked_path(typed)
    if not path.startswith(tuple(folders)) and not is_catalog(path):  # `locale_dirs` may lie anywhere
        raise InputError(
            "bad-path",
            Message(
                "{path} is outside the source root. Start the path with {folders}",
                path=path,
                folders=or_list(folders),
            ),
        )
    if any(
        _FORBIDDEN_NAME.match(name) or len(name.encode()) > _LONGEST_NAME_BYTES for name in path.split("/")
    ):
        raise InputError(
            "bad-path",
            Message(
                "No part of a path may start with a dot or be longer than {longest_name_bytes} bytes.",
                longest_name_bytes=_LONGEST_NAME_BYTES,
            ),
        )
    if not (format_of(path) or is_picture(path) or is_catalog(path)):
        pictures = ", ".join(PICTURE_SUFFIXES)
        raise InputError(
            "bad-path",
            Message(
                "A draft holds pages (.rst, .md, .ipynb), catalogs (.po) and pictures ({pictures}); "
                "{path} is none of these.",
                pictures=pictures,
                path=path,
            ),
        )
    return path


def _is_svg(data: bytes) -> bool:
    try:
        root = etree.fromstring(data, etree.XMLParser(resolve_entities=False, no_network=True))
    except etree.XMLSyntaxError:
        return False
    return etree.QName(root).localname == "svg"


def check_picture(path: str, data: bytes, limits: Limits) -> None:
    if len(data) > limits.picture_bytes:
        raise too_large(path, limits.picture_bytes)
    suffix = "." + path.rpartition(".")[2].lower()
    if not is_picture(path):
        kinds = ", ".join(PICTURE_SUFFIXES)
        raise InputError("bad-picture", Message("A picture's name ends in one of {kinds}.", kinds=kinds))
    if not (_is_svg(data) if suffix == ".svg" else re.match(_OPENINGS[suffix], data)):
        kind = suffix[1:].upper()
        raise InputError(
            "bad-picture",
            Message("The content of {path} is not a {kind} picture.", path=path, kind=kind),
        )
