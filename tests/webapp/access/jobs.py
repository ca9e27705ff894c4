from tests.webapp.access import ANYONE, Route

ROUTES = [Route("GET", "/healthz?only=web", ANYONE, open_when_private=True)]
