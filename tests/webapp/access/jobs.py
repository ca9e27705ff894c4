from tests.webapp.access import ANYONE, NOBODY, Route

ROUTES = [
    Route("GET", "/healthz?only=web", ANYONE, open_when_private=True),
    Route("GET", "/_events?topic=preview:{w.preview.pk}", ANYONE),
    Route("GET", "/_events?topic=review:{w.shared_preview.token}", ANYONE),
    Route("GET", "/_events?topic=preview:{w.shared_preview.pk}", NOBODY),
    Route("GET", "/_events?topic=job:1", NOBODY),
]
