"""GitHub's own pages that Galley sends a browser to: authorizing an app, and creating one from a manifest."""

import json
import secrets
from urllib.parse import urlencode, urlsplit

USER_TOKEN_SECONDS = 8 * 3600
TOKENS_KEPT = 10  # for each user, app and set of scopes


def _redirect(address, **query):
    return 302, {}, {"Location": f"{address}?{urlencode(query)}"}


def _authorize(github, fields):
    """Whoever is `at_the_browser` agrees at once. Asking for no scope gives all that they ever granted."""
    callback, login = urlsplit(fields["redirect_uri"]), github.at_the_browser
    if callback.path not in github.callback_paths:
        registered = callback._replace(path=github.callback_paths[0]).geturl()
        return _redirect(registered, error="redirect_uri_mismatch", state=fields["state"])
    if login is None:
        return _redirect(fields["redirect_uri"], error="access_denied", state=fields["state"])
    asked, code = tuple(fields.get("scope", "").replace(",", " ").split()), secrets.token_hex()
    github.scopes_asked.append(asked)
    granted = github.scopes_granted[login, fields["client_id"]]
    granted.update(asked)
    github.codes[code] = (login, asked or tuple(sorted(granted)))
    return _redirect(fields["redirect_uri"], code=code, state=fields["state"])


def _access_token(github, fields):
    """Refusals come with status 200. Codes and refresh tokens work once."""
    client = (fields.get("client_id"), fields.get("client_secret"))
    if client not in (github.app_client, github.oauth_client):
        return 200, {"error": "incorrect_client_credentials"}, {}
    if (granted := github.codes.pop(fields.get("code") or fields.get("refresh_token"), None)) is None:
        return 200, {"error": "bad_verification_code"}, {}
    login, scopes = granted
    if client == github.oauth_client:
        token = github.token(login, "oauth", scopes=scopes)
        for oldest in [each for each, actor in github.tokens.items() if actor == github.tokens[token]][
            :-TOKENS_KEPT
        ]:
            del github.tokens[oldest]
        return 200, {"access_token": token, "scope": ",".join(scopes), "token_type": "bearer"}, {}
    token = github.token(login, "app-user", expires=github.clock() + USER_TOKEN_SECONDS)
    refresh = f"ghr_{secrets.token_hex()}"
    github.codes[refresh] = granted
    lasting = {"expires_in": USER_TOKEN_SECONDS, "refresh_token": refresh}
    return 200, {"access_token": token, "scope": "", "token_type": "bearer", **lasting}, {}


def _new_app(github, fields):
    code, manifest = secrets.token_hex(), json.loads(fields["manifest"])
    github.manifests[code] = manifest
    return _redirect(manifest["redirect_url"], code=code, state=fields["state"])


def serve_page(github, path, fields):
    if path.endswith("/settings/apps/new"):
        return _new_app(github, fields)
    page = {"/login/oauth/authorize": _authorize, "/login/oauth/access_token": _access_token}.get(path)
    return page(github, fields) if page else (404, {"message": "Not Found"}, {})
