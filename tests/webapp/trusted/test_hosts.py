"""Where a themed site is shown, and what its host cannot do to the main one."""

import pytest
from django.http import HttpResponse
from django.test import RequestFactory

from webapp.previews.host_names import site_named_by, themed_url
from webapp.previews.models import Project
from webapp.site.hosts import preview_hosts
from webapp.site.themed import with_banner

LOCAL, COMMIT = "http://127.0.0.1:8000", "0123456789abcdef" * 2 + "01234567"


def address(name, origin=LOCAL, slug="kiln", **fields):
    project = Project(slug=slug, **{"engine_identity": "trusted"} | fields)
    return themed_url(origin, project, f"/{slug}/{name}/documentation/docs/")


@pytest.mark.parametrize("name", ["latest", "preview-pr-7", "preview-pr-7-0123abc", "preview-pr-7-code-3"])
def test_a_host_name_leads_back_to_its_site(name):
    assert site_named_by(address(name).split("/")[2]) == ("kiln", name)


def test_a_long_commit_is_shortened_to_fit_a_host_name():
    host = address(f"preview-pr-7-{COMMIT}", slug="k" * 30).split("/")[2]
    assert site_named_by(host) == ("k" * 30, f"preview-pr-7-{COMMIT[:12]}")


def test_what_a_preview_host_cannot_keep_private_or_reach_stays_on_the_main_host(settings):
    assert address("preview-pr-7", private=True) is None
    assert address("preview-pr-7", engine_identity="") is None
    assert address("preview-shared-0123456789abcdef0123") is None
    assert address("preview-pr-7", "http://galley.test") is None
    settings.PREVIEW_DOMAIN = "previews.test"
    assert address("preview-pr-7", "https://galley.test").startswith(
        "https://kiln-preview-pr-7.previews.test/"
    )
    settings.PRIVATE = True
    assert address("preview-pr-7", "https://galley.test") is None


@pytest.mark.parametrize(
    ("cookie", "site", "destination", "session"),
    [
        ("galley_session=own", "same-origin", "empty", "own"),
        ("galley_session=own", "same-site", "document", "own"),
        ("galley_session=own", "same-site", "image", None),
        ("galley_session=own; galley_session=planted", "same-origin", "document", None),
    ],
)
def test_a_sibling_host_can_neither_borrow_nor_replace_the_session(cookie, site, destination, session):
    headers = {"Host": "localhost", "Cookie": cookie, "Sec-Fetch-Site": site, "Sec-Fetch-Dest": destination}
    request = RequestFactory().get("/", headers=headers)
    preview_hosts(lambda _: HttpResponse())(request)
    assert request.COOKIES.get("galley_session") == session


def test_the_banner_opens_the_body():
    page = b'<head><script>"<body>"</script></head><body class="a"><main></main>'
    assert with_banner(page, "<i>é</i>").endswith(b'<body class="a"><i>&#233;</i><main></main>')
