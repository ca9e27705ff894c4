"""One request to GitHub, made once. Trying again is the outbox's work."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from http import HTTPStatus
from typing import Any

import httpx

from webapp import outbound
from webapp.github import pacing
from webapp.github.errors import Refused, Restricted, Unavailable
from webapp.previews.descriptions import HEADERS

SECONDS = 20
_MOST_PAGES = 100
_ABOUT_A_LIMIT = re.compile("rate.limit|abuse|submitted too quickly", re.IGNORECASE)
_ABOUT_RESTRICTIONS = "OAuth App access restrictions"


def _reason(answer: Any) -> str:
    """GitHub gives `errors` as texts in some places and as objects in others."""
    fields = answer if isinstance(answer, dict) else {}
    errors = fields.get("errors") or []
    details = [each.get("message") or each.get("code") if isinstance(each, dict) else each for each in errors]
    return "; ".join(str(each) for each in [fields.get("message"), *details] if each)[:500]


@dataclass(frozen=True)
class Client:
    api: str
    account: str  # whose rate limits apply
    token: str = field(default="", repr=False)
    seconds: float = SECONDS

    def _exchange(
        self, method: str, url: str, is_write: bool, is_review: bool = False, **options: Any
    ) -> tuple[Any, httpx.Response]:
        comments = len((options.get("json") or {}).get("comments", ()))
        pacing.wait_for_turn(self.account, is_write, is_review, comments)
        headers = HEADERS | ({"Authorization": f"Bearer {self.token}"} if self.token else {})
        try:
            # A renamed repository redirects. httpx sends the token on only to the same origin.
            options |= {"timeout": self.seconds, "follow_redirects": True}
            response = outbound.request(method, url, headers=headers, **options)
        except httpx.HTTPError as error:
            raise Unavailable(type(error).__name__) from None  # its text may quote a header
        try:
            answer = response.json()
        except ValueError:
            answer = None
        status = response.status_code
        refused = response.is_client_error or (isinstance(answer, dict) and bool(answer.get("errors")))
        spent = response.headers.get("x-ratelimit-remaining") == "0" or "retry-after" in response.headers
        limited = status == HTTPStatus.TOO_MANY_REQUESTS or (status == HTTPStatus.FORBIDDEN and spent)
        limited |= refused and bool(_ABOUT_A_LIMIT.search(_reason(answer)))
        pacing.note_answer(
            self.account, response.headers, limited, wrote=is_write and not refused and response.is_success
        )
        if refused and _ABOUT_RESTRICTIONS in _reason(answer):
            raise Restricted
        if response.is_client_error:
            raise Refused(status, _reason(answer))
        if not response.is_success or (answer is None and status != HTTPStatus.NO_CONTENT):
            raise Unavailable(str(status))
        return answer, response

    def get(self, path: str, **query: Any) -> Any:
        return self._exchange("GET", self.api + path, False, params=query)[0]

    def write(self, method: str, path: str, body: dict[str, Any] | None = None) -> Any:
        return self._exchange(method, self.api + path, True, json=body)[0]

    def write_review(self, method: str, path: str, body: dict[str, Any] | None = None) -> Any:
        """A review or one of its comments, which must leave a reserve for links and checks."""
        return self._exchange(method, self.api + path, True, is_review=True, json=body)[0]

    def exchange_for_credentials(self, path: str) -> Any:
        """A POST that creates no content."""
        return self._exchange("POST", self.api + path, False)[0]

    def every(self, path: str, **query: Any) -> Iterator[dict[str, Any]]:
        url = str(httpx.URL(self.api + path, params=query | {"per_page": 100}))
        for _ in range(_MOST_PAGES):
            items, response = self._exchange("GET", url, False)
            yield from items
            if not (url := response.links.get("next", {}).get("url", "")):
                return
            if not url.startswith(f"{self.api}/"):  # the token goes nowhere else
                raise Refused(response.status_code, f"the next page is not under {self.api}")
        raise Refused(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, f"more than {_MOST_PAGES} pages of {path}")

    def graphql(self, query: str, **variables: Any) -> Any:
        url, is_write = self.api.removesuffix("/v3") + "/graphql", query.lstrip().startswith("mutation")
        answer, _ = self._exchange("POST", url, is_write, json={"query": query, "variables": variables})
        kinds = {each.get("type") for each in answer.get("errors") or []}
        if kinds & {"FORBIDDEN", "INSUFFICIENT_SCOPES", "NOT_FOUND"}:
            raise Refused(
                HTTPStatus.NOT_FOUND if "NOT_FOUND" in kinds else HTTPStatus.FORBIDDEN, _reason(answer)
            )
        if kinds:
            raise Unavailable(_reason(answer))
        return answer["data"]
