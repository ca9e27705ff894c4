"""One's own account, the admin's list of people, and the ways in that allauth does not have."""

from functools import wraps
from typing import Any

from allauth.account.adapter import get_adapter
from allauth.socialaccount.adapter import get_adapter as get_social_adapter
from django.conf import settings
from django.contrib import auth, messages
from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from builder.core.errors import InputError
from builder.core.messages import Message
from webapp.accounts import people
from webapp.accounts.access import forbidden, signed_in, visitor, with_role
from webapp.accounts.limits import limit
from webapp.accounts.models import ApiToken, Invitation, Role, User, hashed, new_secret, role_name, tidy_name
from webapp.accounts.shown_once import carried_secret, forgetting_secret, redirect_with, secret_for
from webapp.accounts.tokens import issue_token
from webapp.wording import say


def rate_limited(view: Any) -> Any:
    @wraps(view)
    def limited(request: HttpRequest, **arguments: Any) -> HttpResponse:
        if request.method == "POST":
            limit(request, "sign-in")
        return view(request, **arguments)

    return limited


def needs_github(view: Any) -> Any:
    @wraps(view)
    def checked(request: HttpRequest) -> HttpResponse:
        if not get_social_adapter().list_apps(request, "github"):
            raise Http404
        return view(request)

    return checked


@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def join(request: HttpRequest, secret: str) -> HttpResponse:
    invitation = people.open_invitations().filter(digest=hashed(secret)).first()
    if invitation is None or (invitation.user and not invitation.user.is_active):
        raise people.spent_link()
    if invitation.user is None and not visitor(request):
        people.hold_invitation(request, invitation)
        return redirect("account_signup")
    # An admin who checks a link before sending it has nothing to gain from it.
    needless = invitation.user is None and signed_in(request).has_role(invitation.role)
    # Chat programs fetch the links that people send, which must not spend them.
    if request.method != "POST" or needless:
        return render(request, "accounts/join.html", {"invitation": invitation, "needless": needless})
    if user := invitation.user:
        people.spend(invitation)
        user.set_unusable_password()  # whoever needs a link has no password, or has forgotten it
        user.save(update_fields=["password"])
        auth.login(request, user)
    else:
        people.accept(invitation, signed_in(request))
    return redirect("account")


@never_cache
@require_safe
def account(request: HttpRequest) -> HttpResponse:
    context = {
        "tokens": signed_in(request).api_tokens.all(),
        "new_token": carried_secret(request, "account"),
        "nonce": new_secret(),
    }
    return forgetting_secret(request, "account", render(request, "accounts/account.html", context))


@require_POST
def rename(request: HttpRequest) -> HttpResponse:
    user, name = signed_in(request), tidy_name(request.POST.get("name", ""))
    try:
        user.username = get_adapter().clean_username(name, shallow=name.lower() == user.username.lower())
        with transaction.atomic():
            user.save(update_fields=["username"])
    except ValidationError as error:
        messages.error(request, error.messages[0])
    except IntegrityError:
        messages.error(request, say("This name is taken."))
    else:
        messages.success(request, say("Your name is saved."))
    return redirect("account")


@require_POST
def create_token(request: HttpRequest) -> HttpResponse:
    user, label = signed_in(request), tidy_name(request.POST.get("label", ""))
    if len(label) > 100 or not label.isprintable():
        raise InputError("bad-label", Message("A label is up to 100 visible characters."))
    limit(request, "sign-in")
    return redirect_with(request, "account", issue_token(user, label, secret_for(request, f"token {label}")))


@require_POST
def revoke_token(request: HttpRequest, token_id: int) -> HttpResponse:
    tokens = signed_in(request).api_tokens
    if ApiToken.objects.filter(pk=token_id).exists():  # else an earlier try has revoked it
        get_object_or_404(tokens, pk=token_id).delete()
    return redirect("account")


@never_cache
@require_safe
def list_people(request: HttpRequest) -> HttpResponse:
    with_role(request, Role.ADMIN)
    invitations, path = people.open_invitations(), carried_secret(request, "people")
    digest = hashed(path.rpartition("/")[2])
    context = {
        "people": User.objects.order_by("-is_active", "username"),
        "invitations": invitations,
        "roles": [(role, role_name(role)) for role in Role.values],
        "new_invitation": next((each for each in invitations if each.digest == digest), None),
        "link": settings.PUBLIC_URL + path if settings.PUBLIC_URL else request.build_absolute_uri(path),
        "nonce": new_secret(),
    }
    return forgetting_secret(request, "people", render(request, "accounts/people.html", context))


def _posted_role(request: HttpRequest) -> str:
    if (role := request.POST.get("role", "")) not in Role.values:
        raise InputError("bad-role", Message("Choose contributor, reviewer or admin."))
    return role


@require_POST
def invite(request: HttpRequest) -> HttpResponse:
    admin, role = with_role(request, Role.ADMIN), _posted_role(request)
    path = people.invite(admin, role, secret=secret_for(request, f"invitation {role}"))
    return redirect_with(request, "people", path)


@require_POST
def withdraw_invitation(request: HttpRequest, invitation_id: int) -> HttpResponse:
    with_role(request, Role.ADMIN)
    Invitation.objects.filter(pk=invitation_id).delete()
    return redirect("people")


@require_POST
def change_person(request: HttpRequest, user_id: int) -> HttpResponse:
    admin = with_role(request, Role.ADMIN)
    person, action = get_object_or_404(User, pk=user_id), request.POST.get("action")
    if person == admin:  # so an admin always remains
        raise forbidden(Message("Ask another admin to change your own account."))
    if action == "link":
        path = people.invite(admin, user=person, secret=secret_for(request, f"sign-in {person.pk}"))
        return redirect_with(request, "people", path)
    if action in ("suspend", "restore"):
        person.is_active = action == "restore"
        person.save(update_fields=["is_active"])
    else:
        person.give_role(_posted_role(request))
    if not (person.is_active and person.is_admin):
        Invitation.objects.filter(made_by=person).delete()
    return redirect("people")
