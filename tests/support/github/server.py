"""The double's HTTP side: who is calling, rate limits, injected faults, validation and webhooks."""

import hmac
import json
import threading
import time
import traceback
from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

import httpx
import jwt
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from tests.support.github import git_data, operations
from tests.support.github.calls import RESTRICTED, Call
from tests.support.github.description import complaints, filled, route
from tests.support.github.git_http import GIT_PATH, serve_git
from tests.support.github.graphql import graphql
from tests.support.github.pages import serve_page
from tests.support.github.world import APP_ID, FULL_NAME, REPOSITORY_ID, Actor, Refused, World

API = "/api/v3"  # as GitHub Enterprise has it
_SECONDARY = "You have exceeded a secondary rate limit. Please wait a few minutes before you try again."
_OPEN_TO_ANYONE = ("apps/create-from-manifest", "repos/get", "pulls/get", "pulls/list")
# What `GitHub.fault` may answer. The last two strike after the write has been stored.
FAULTS = ("502", "403-secondary", "403-primary", "429", "502-stored", "hang-up-stored")


@dataclass(frozen=True)
class Request:
    operation: str
    login: str
    at: float
    is_write: bool
    body: dict


@cache
def _key():
    return rsa.generate_private_key(65537, 2048)


def signed(secret, event, guid, payload):
    """A delivery's body and headers."""
    body = json.dumps(payload).encode()
    signature = "sha256=" + hmac.new(secret.encode(), body, "sha256").hexdigest()
    return body, {"X-GitHub-Event": event, "X-GitHub-Delivery": guid, "X-Hub-Signature-256": signature}


class GitHub(World):
    """Leaving its `with` block fails if a message broke the description or a rate limit was ignored."""

    webhook_secret = "double-webhook-secret"
    app_client = ("Iv1.double", "double-app-client-secret")
    oauth_client = ("Ov1.double", "double-oauth-client-secret")

    def __init__(self, repo, clock=time.time, port=0, full_name=FULL_NAME):
        super().__init__(repo, clock, full_name)
        self.private_key = (
            _key()
            .private_bytes(
                serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
            )
            .decode()
        )
        self.lock = threading.RLock()  # hold it to act as a person while a server is calling
        self.requests, self.problems = [], []
        self.fault = lambda operation: None
        self.page_size = 100
        self.hourly_quota, self.writes_a_minute, self.writes_an_hour = 5000, 80, 500
        self.anonymous_quota = 60
        self.webhook_url = self.at_the_browser = None
        self.codes, self.manifests, self.scopes_asked = {}, {}, []
        self.scopes_granted = defaultdict(set)  # by login and client
        self.callback_paths = ["/accounts/github/login/callback/"]  # registered, and matched exactly
        self.most_review_comments = 30  # a review with more trips the secondary limit every time
        self._quota = defaultdict(lambda: [0, 0])  # login: [reset, used]
        self._told_to_wait = defaultdict(float)
        self._stopping = threading.Event()
        self._http = ThreadingHTTPServer(("127.0.0.1", port), _Handler)
        self._http.github = self
        self.url = f"http://127.0.0.1:{self._http.server_port}"
        self.api = self.url + API
        self.clone_url = f"{self.url}/{self.full_name}.git"

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        threading.Thread(target=self._keep_delivering, daemon=True).start()
        return self

    def __exit__(self, *error):
        self._stopping.set()
        self._http.shutdown()
        self._http.server_close()
        assert not self.problems, self.problems

    def fail_once(self, operation, fault):
        earlier, unused = self.fault, [fault]
        self.fault = lambda name: unused.pop() if name == operation and unused else earlier(name)

    def called(self, operation):
        return [each for each in self.requests if each.operation == operation]

    def _keep_delivering(self):
        while not self._stopping.wait(0.02):
            while self.webhook_url and self.deliveries:
                with self.lock:
                    body, headers = signed(self.webhook_secret, *self.deliveries.pop(0))
                headers["Content-Type"] = "application/json"
                try:
                    httpx.post(self.webhook_url, content=body, headers=headers, timeout=10, trust_env=False)
                except httpx.HTTPError:
                    continue  # GitHub never sends a delivery again

    def _actor(self, authorization):
        if not authorization:
            return None
        token = authorization.partition(" ")[2]
        if (actor := self.tokens.get(token)) and self.clock() < actor.expires:
            return actor
        try:
            unchecked = {"verify_exp": False, "verify_iat": False}  # against the double's own clock, below
            claims = jwt.decode(token, _key().public_key(), ["RS256"], unchecked, issuer=str(APP_ID))
        except jwt.InvalidTokenError:
            raise Refused(401, "Bad credentials") from None
        if not claims["iat"] <= self.clock() < claims["exp"] <= self.clock() + 600:
            raise Refused(401, "The JWT is expired, or expires too far in the future")
        return Actor("the App", "app")

    def _limited(self, login, status, seconds, message, headers):
        self._told_to_wait[login] = self.clock() + seconds
        return Refused(status, message, headers=headers)

    def _meter(self, request, fault):
        """The rate limit's headers, or its refusal."""
        login, now, quota = request.login, request.at, self._quota[request.login]
        if now < self._told_to_wait[login]:
            self.problems.append(
                f"{request.operation} came {self._told_to_wait[login] - now:.0f} s too early"
            )
        if now >= quota[0]:
            quota[:] = [int(now) + 3600, 0]
        most = self.hourly_quota if login else self.anonymous_quota
        quota[1] = most + 1 if fault == "403-primary" else quota[1] + 1
        remaining = most - quota[1]
        headers = {"x-ratelimit-remaining": max(remaining, 0), "x-ratelimit-reset": quota[0]}
        headers["x-ratelimit-limit"] = most
        if remaining < 0:
            raise self._limited(login, 403, quota[0] - now, "API rate limit exceeded", headers)
        ages = [now - each.at for each in self.requests if each.is_write and each.login == login]
        too_many = len([age for age in ages if age < 60]) > self.writes_a_minute
        too_many |= len([age for age in ages if age < 3600]) > self.writes_an_hour
        too_many |= len(request.body.get("comments", ())) > self.most_review_comments
        if fault == "403-secondary" or (request.is_write and too_many):
            raise self._limited(login, 403, 60, _SECONDARY, headers)
        if fault == "429":
            raise self._limited(login, 429, 90, _SECONDARY, headers | {"retry-after": 90})
        return headers

    def _page(self, path, query, items):
        size, page = min(int(query.get("per_page", 30)), self.page_size), int(query.get("page", 1))
        headers = {}
        if page * size < len(items):
            by_id = path.replace(f"/repos/{self.full_name}/", f"/repositories/{REPOSITORY_ID}/")
            headers["Link"] = f'<{self.api}{by_id}?{urlencode(query | {"page": page + 1})}>; rel="next"'
        return items[(page - 1) * size : page * size], headers

    def _rest(self, operation, call, path, query):
        if found := operation.request_complaints(query, call.body):
            self.problems.append(f"request to {operation.name}: {found}")
            raise Refused(422, "Invalid request.")
        if "repo" in call.parameters and not self.may_read(call.actor, call.full_name):
            raise Refused(404, "Not Found")
        if call.actor and operation.name.startswith("apps/") != (call.actor.kind == "app"):
            raise Refused(401, "Bad credentials")
        if operation.method != "GET" and "repo" in call.parameters and call.is_restricted(call.full_name):
            raise Refused(403, RESTRICTED)
        perform = (vars(operations) | vars(git_data))[operation.name.replace("/", "_").replace("-", "_")]
        try:
            status, answer = perform(call)
        except Refused as refusal:
            if str(refusal.status) in operation.details["responses"]:
                self._check_answer(operation, refusal.status, refusal.body)
            raise
        answer, headers = self._page(path, query, answer) if isinstance(answer, list) else (answer, {})
        if schema := operation.answer_schema(status):
            answer = filled(schema, answer)
            self._check_answer(operation, status, answer)
        return status, answer, headers

    def _check_answer(self, operation, status, answer):
        if (schema := operation.answer_schema(status)) and (found := complaints(schema, answer)):
            self.problems.append(f"answer of {operation.name}: {found}")

    def answer(self, method, target, headers, data):
        """Status, JSON and headers; or None, to hang up."""
        address = urlsplit(target)
        query = dict(parse_qsl(address.query))
        if any(token in target for token in self.tokens):
            self.problems.append("a token is in a URL")
        if GIT_PATH.fullmatch(address.path):
            return serve_git(self, method, address, headers, data)
        if not address.path.startswith("/api/"):
            return serve_page(self, address.path, query | dict(parse_qsl(data.decode())))
        path = address.path.removeprefix(API).replace(
            f"/repositories/{REPOSITORY_ID}/", f"/repos/{self.full_name}/"
        )
        operation, parameters = route(method, path)
        if operation is None and path != "/api/graphql":
            raise Refused(404, "Not Found")
        name, body = operation.name if operation else "graphql", json.loads(data or "{}")
        if name != "users/get-authenticated" and not headers.get("X-GitHub-Api-Version"):
            self.problems.append(f"{name} has no API version")
        actor = self._actor(headers.get("Authorization", ""))
        if actor is None and (name not in _OPEN_TO_ANYONE or (self.private_mode and method == "GET")):
            raise Refused(401, "Requires authentication")
        is_write = method != "GET" if operation else body["query"].lstrip().startswith("mutation")
        self.requests.append(Request(name, actor.login if actor else "", self.clock(), is_write, body))
        fault = self.fault(name)
        limits = self._meter(self.requests[-1], fault)
        if fault == "502":
            raise Refused(502, "Server Error")
        call = Call(self, actor, (parameters or {}) | query, body)
        status, answer, more = (
            self._rest(operation, call, path, query) if operation else (200, graphql(call), {})
        )
        if fault == "502-stored":
            raise Refused(502, "Server Error")
        if actor and actor.kind in ("token", "oauth"):
            more["X-OAuth-Scopes"] = ", ".join(actor.scopes)
        return None if fault == "hang-up-stored" else (status, answer, limits | more)


class _Handler(BaseHTTPRequestHandler):
    def _serve(self):
        github = self.server.github
        data = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        try:
            with github.lock:
                answer = github.answer(self.command, self.path, self.headers, data)
        except Refused as refusal:
            answer = refusal.status, refusal.body, refusal.headers
        except Exception:
            github.problems.append(traceback.format_exc())
            answer = 500, {}, {}
        if answer is None:
            return
        status, value, headers = answer
        content = value if isinstance(value, bytes) else b"" if status == 204 else json.dumps(value).encode()
        self.send_response(status)
        for name, text in (
            {"Content-Type": "application/json", "Content-Length": len(content)} | headers
        ).items():
            self.send_header(name, str(text))
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = _serve

    def log_message(self, *_):
        pass
