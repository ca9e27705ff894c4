"""Failures of an outbox entry, grouped by how it is retried. Any other GalleyError is final."""

from http import HTTPStatus

from builder.core.errors import OperatorError
from builder.core.messages import Message


class Unavailable(OperatorError):
    """Try again, after longer each time. A write may have been stored all the same."""

    def __init__(self, detail: str) -> None:
        super().__init__(
            "github-unavailable",
            Message("GitHub did not answer properly ({detail}).", detail=detail),
        )


class RateLimited(OperatorError):
    """`tripped` says that this very request was refused by a secondary limit, as it may be every time."""

    def __init__(self, until: float, tripped: bool = False) -> None:
        super().__init__(
            "github-rate-limit",
            Message("GitHub refused it as too much at once.")
            if tripped
            else Message("Waiting for GitHub's rate limit to pass."),
        )
        self.until, self.tripped = until, tripped


class Postponed(OperatorError):
    def __init__(self, until: float) -> None:
        super().__init__("github-postponed", Message("Waiting for an earlier push."))
        self.until = until


class Refused(OperatorError):
    def __init__(self, status: int, detail: str) -> None:
        super().__init__(
            "github-refused",
            Message("GitHub refused ({status}): {detail}", status=status, detail=detail),
        )
        self.status = status

    @property
    def is_missing(self) -> bool:
        return self.status in (HTTPStatus.NOT_FOUND, HTTPStatus.GONE)

    @property
    def is_invalid(self) -> bool:
        return self.status == HTTPStatus.UNPROCESSABLE_ENTITY


class Restricted(OperatorError):
    """The organization lets only OAuth Apps that it has approved write to its repositories."""

    CODE = "github-oauth-restricted"

    def __init__(self) -> None:
        super().__init__(
            self.CODE,
            Message(
                "The organization has not approved Galley's OAuth App. An owner can, in its settings on "
                "GitHub."
            ),
        )
