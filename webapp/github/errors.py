"""Why an errand did not end, by what should happen next. Any other GalleyError is final."""

from http import HTTPStatus

from builder.errors import OperatorError


class Unavailable(OperatorError):
    """Try again, after longer each time. A write may have been stored all the same."""

    def __init__(self, detail: str) -> None:
        super().__init__(
            "github-unavailable",
            f"GitHub did not answer properly ({detail}).",
            f"GitHub 未正常响应（{detail}）。",
        )


class RateLimited(OperatorError):
    def __init__(self, until: float) -> None:
        super().__init__(
            "github-rate-limit",
            "Waiting for GitHub's rate limit to pass.",
            "正在等待 GitHub 的速率限制解除。",
        )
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
