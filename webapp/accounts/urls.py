"""Of allauth's routes, those that need no mail. It looks them up by name, so there is no namespace."""

from allauth.account import views as local
from allauth.socialaccount import views as social
from allauth.socialaccount.adapter import get_adapter
from allauth.socialaccount.providers.oauth2.views import OAuth2CallbackView, OAuth2LoginView
from django.http import HttpRequest, HttpResponse
from django.urls import include, path

from webapp.accounts import views
from webapp.accounts.provider import OAuth2Adapter
from webapp.accounts.views import needs_github, rate_limited

_github_login = rate_limited(OAuth2LoginView.adapter_view(OAuth2Adapter))
_finish_sign_in = OAuth2CallbackView.adapter_view(OAuth2Adapter)


def _github_callback(request: HttpRequest) -> HttpResponse:
    return get_adapter().other_callback(request) or _finish_sign_in(request)


_routes = [
    path("", views.account, name="account"),
    path("name", views.rename, name="rename_account"),
    path("tokens", views.create_token, name="create_token"),
    path("tokens/<int:token_id>/revoke", views.revoke_token, name="revoke_token"),
    path("people/", views.list_people, name="people"),
    path("people/<int:user_id>", views.change_person, name="change_person"),
    path("invitations", views.invite, name="invite"),
    path("invitations/<int:invitation_id>/withdraw", views.withdraw_invitation, name="withdraw_invitation"),
    path("join/<slug:secret>", views.join, name="join"),
    path("login/", rate_limited(local.login), name="account_login"),
    path("logout/", local.logout, name="account_logout"),
    path("signup/", rate_limited(local.signup), name="account_signup"),
    path("inactive/", local.account_inactive, name="account_inactive"),
    path("password/change/", rate_limited(local.password_change), name="account_change_password"),
    path("password/set/", rate_limited(local.password_set), name="account_set_password"),
    path("github/login/", needs_github(_github_login), name="github_login"),
    path("github/login/callback/", needs_github(_github_callback), name="github_callback"),
    path("github/cancelled/", social.login_cancelled, name="socialaccount_login_cancelled"),
    path("github/signup/", rate_limited(social.signup), name="socialaccount_signup"),
    path("github/", social.connections, name="socialaccount_connections"),
]

urlpatterns = [path("accounts/", include(_routes))]
