"""What the built-in engine's preview lacks, since it does not run the project's `conf.py`."""

from collections.abc import Sequence

from builder.core.messages import Message, comma_list
from builder.core.notices import Notice
from builder.core.text import shown
from builder.site.site import Site
from builder.site.unrun_conf import unrun_conf

_MOST_NAMED = 8


def unrun_notices(site: Site, pages: Sequence[str]) -> list[Notice]:
    """`pages` are the paths of those in the preview."""
    languages = () if site.profile.complete else dict.fromkeys(map(site.layout.language, pages))
    lacking = list(dict.fromkeys(name for each in languages for name in unrun_conf(site, each).lacking))
    if not lacking:
        return []
    names = comma_list(map(shown, lacking[:_MOST_NAMED]))
    if (more := len(lacking) - _MOST_NAMED) > 0:
        names = Message("{names} and {count} more", names=names, count=more)
    said = Message("conf.py is not run, so this preview lacks whatever comes from {names}.", names=names)
    return [Notice("conf-not-run", said)]
