"""Who may use which route. Each module here lists one app's in `ROUTES`, and test_access.py tries them all.

The test runs in one process, with jobs run on the spot, and undoes each try. Each starts from a `world`:
`project` (paddle), `preview` (PR 1, ready), `path` (its one changed page), `docs` (the Repo), `users` (by
actor) and `settings`. A module's `prepare(world)` adds what its routes need, made by `users["author"]`.
"""

from dataclasses import dataclass
from typing import Any

# The author and the outsider are both contributors; the author made the thing that is asked for.
ACTORS = ("anonymous", "outsider", "author", "reviewer", "admin")
ANYONE = frozenset(ACTORS)
SIGNED_IN = ANYONE - {"anonymous"}
AUTHOR = frozenset({"author"})
REVIEWERS = frozenset({"reviewer", "admin"})
ADMINS = frozenset({"admin"})
NOBODY = frozenset()


@dataclass(frozen=True)
class Route:
    method: str
    path: str  # formatted with the world: "/api/v1/previews/{w.preview.pk}"
    allowed: frozenset  # on a public instance; a private one also refuses the anonymous
    # Each of the next three is a value, or a function of the world.
    json: Any = None
    form: Any = None
    headers: Any = None
    status: int | None = None  # what the allowed get, if it is not below 400
    open_when_private: bool = False
    of_no_project: bool = False  # anything else is refused to those who may not read a private project
