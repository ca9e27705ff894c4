"""Why an entry did not end, by what should happen next. Any other GalleyError is final."""

from http import HTTPStatus

from builder.core.errors import OperatorError


class Unavailable(OperatorError):
    """Try again, after longer each time. A write may have been stored all the same."""

    def __init__(self, detail: str) -> None:
        super().__init__(
            "github-unavailable",
            f"GitHub did not answer properly ({detail}).",
            f"GitHub 未正常响应（{detail}）。",
        )


class RateLimited(OperatorError):
    """`tripped` says that this very request was refused by a secondary limit, as it may be every time."""

    def __init__(self, until: float, tripped: bool = False) -> None:
        super().__init__(
            "github-rate-limit",
            "GitHub refused it as too much at once."
            if tripped
            else "Waiting for GitHub's rate limit to pass.",
            "GitHub 认为请求过于密集，拒绝了此请求。" if tripped else "正在等待 GitHub 的速率限制解除。",
        )
        self.until, self.tripped = until, tripped


class Postponed(OperatorError):
    def __init__(self, until: float) -> None:
        super().__init__("github-postponed", "Waiting for an earlier push.", "正在等待之前的推送完成。")
        self.until = until


class Refused(OperatorError):
    def __init__(self, status: int, detail: str) -> None:
        super().__init__(
            "github-refused",
            f"GitHub refused ({status}): {detail}",
            f"GitHub 拒绝了请求（{status}）：{detail}",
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
            "The organization has not approved Galley's OAuth App. An owner can, in its settings on GitHub.",
            "该组织尚未批准 Galley 的 OAuth App，组织所有者可在 GitHub 的组织设置中批准。",
        )
