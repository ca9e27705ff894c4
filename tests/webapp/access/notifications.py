from tests.webapp.access import ANYONE, AUTHOR, SIGNED_IN, Route
from webapp.notifications.addresses import confirmation_path, unsubscribing_path
from webapp.notifications.kinds import Kind
from webapp.notifications.models import Mail, Preferences
from webapp.notifications.notifying import notify

PAGES, API = "/accounts/notifications/", "/api/v1/notifications"


def prepare(world):
    author, address = world.users["author"], "author@galley.invalid"
    notify(world.preview, "push", {Kind.PUSH: [author.pk]})
    Preferences.objects.create(user=author, unconfirmed_address=address)
    world.confirmation = confirmation_path(Mail.objects.create(user=author, confirms=address))
    world.unsubscribing = unsubscribing_path(author)


ROUTES = [
    Route("GET", PAGES, SIGNED_IN),
    Route("POST", PAGES, SIGNED_IN, form={"through": "1"}),
    Route("GET", PAGES + "settings/", SIGNED_IN),
    Route("POST", PAGES + "settings/", SIGNED_IN, form={}),
    Route("POST", PAGES + "address", SIGNED_IN, form={"remove": ""}),
    Route("GET", "{w.confirmation}", AUTHOR, of_no_project=True),
    Route("POST", "{w.confirmation}", AUTHOR, form={}, of_no_project=True),
    Route("GET", "{w.unsubscribing}", ANYONE, open_when_private=True),
    Route("POST", "{w.unsubscribing}", ANYONE, form={}, open_when_private=True),
    Route("POST", "{w.unsubscribing}x", frozenset(), form={}),
    Route("GET", API, SIGNED_IN, of_no_project=True),
    Route("POST", API + "/read", SIGNED_IN, json={}, of_no_project=True),
    Route("GET", API + "/settings", SIGNED_IN, of_no_project=True),
    Route("PATCH", API + "/settings", SIGNED_IN, json={"by_mail": {"push": False}}, of_no_project=True),
]
