from tests.webapp.access import ANYONE, REVIEWERS, SIGNED_IN, Route

INBOX = "/api/v1/projects/paddle/inbox"

ROUTES = [
    Route("GET", "/paddle/inbox/", ANYONE),
    Route("GET", "/paddle/inbox/?view=waiting", SIGNED_IN),
    Route("GET", "/paddle/inbox/next", SIGNED_IN),
    Route("GET", INBOX, ANYONE),
    Route("PUT", INBOX + "/{w.preview.pr}/reviewers", REVIEWERS, json={"name": "reviewer"}),
]
