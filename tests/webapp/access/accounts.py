from allauth.socialaccount.models import SocialApp

from tests.webapp.access import ADMINS, ANYONE, AUTHOR, SIGNED_IN, Route
from webapp.accounts.models import Invitation, User
from webapp.accounts.people import invite
from webapp.accounts.tokens import issue_token


def prepare(world):
    issue_token(world.users["author"])
    world.api_token = world.users["author"].api_tokens.first()
    world.invitation_path = invite(world.users["admin"])
    world.invitation = Invitation.objects.get()
    world.newcomer = User.objects.create_user("newcomer")
    SocialApp.objects.get_or_create(provider="github", defaults={"client_id": "id", "secret": "secret"})


def way_in(method, path, **options):
    return Route(method, path, ANYONE, open_when_private=True, **options)


ROUTES = [
    Route("GET", "/accounts/", SIGNED_IN),
    Route("POST", "/accounts/name", SIGNED_IN, form={"name": "新名字"}),
    Route("POST", "/accounts/tokens", SIGNED_IN),
    Route("POST", "/accounts/tokens/{w.api_token.pk}/revoke", AUTHOR),
    Route("GET", "/accounts/password/change/", SIGNED_IN),
    Route("GET", "/accounts/password/set/", SIGNED_IN),
    Route("GET", "/accounts/github/", SIGNED_IN),
    Route("GET", "/accounts/people/", ADMINS),
    Route("POST", "/accounts/people/{w.newcomer.pk}", ADMINS, form={"role": "admin"}),
    Route("POST", "/accounts/invitations", ADMINS, form={"role": "reviewer"}),
    Route("POST", "/accounts/invitations/{w.invitation.pk}/withdraw", ADMINS),
    way_in("GET", "{w.invitation_path}"),
    way_in("GET", "/accounts/login/"),
    way_in("POST", "/accounts/logout/"),
    way_in("GET", "/accounts/signup/"),
    way_in("GET", "/accounts/inactive/"),
    way_in("GET", "/accounts/github/login/"),
    way_in("GET", "/accounts/github/login/callback/", status=401),  # no sign-in has been begun
    way_in("GET", "/accounts/github/cancelled/"),
    way_in("GET", "/accounts/github/signup/"),
]
