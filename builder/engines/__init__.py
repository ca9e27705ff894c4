"""What turns a page's source into HTML, warnings and an inventory."""

from builder.engines.cache import builder_version, digest
from builder.engines.entries import with_passages_marked
from builder.engines.links import Addresses, place
from builder.engines.seam import PASSING_FAILURES, Rendered, Warm

__all__ = [
    "PASSING_FAILURES",
    "Addresses",
    "Rendered",
    "Warm",
    "builder_version",
    "digest",
    "place",
    "with_passages_marked",
]
