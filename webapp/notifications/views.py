"""One's notifications, their settings, and the pages that links in a mail lead to."""

from django.conf import settings
from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Q
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods, require_POST

from builder.core.errors import GalleyError
from webapp.accounts.access import signed_in
from webapp.notifications import addresses
from webapp.notifications.kinds import NAMES, Kind
from webapp.notifications.models import Mail, Preferences
from webapp.notifications.reading import listed_for, mark_read, notification_json
from webapp.wording import language, say

_PER_PAGE = 50
_page_with_a_form = require_http_methods(["GET", "HEAD", "POST"])


@never_cache
@_page_with_a_form
def notification_list(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    if request.method == "POST":
        newest = request.POST.get("through", "")[:18]  # what has come since the page was drawn stays unread
        mark_read(user, Q(listed=True, pk__lte=int(newest) if newest.isdecimal() else 0))
        return redirect("notifications:list")
    listed = listed_for(user)
    page = Paginator(listed, _PER_PAGE).get_page(request.GET.get("page"))
    context = {
        "project": page[0].preview.project.docs if page else None,  # whose inbox the top bar leads to
        "page": page,
        "notifications": [notification_json(each) for each in page],
        "newest_unread": listed.filter(read=False).values_list("pk", flat=True).first(),
    }
    return render(request, "notifications/list.html", context)


def _settings_page(request: HttpRequest, status: int = 200, **extra: object) -> HttpResponse:
    chosen = Preferences.of(signed_in(request))
    last_mail = Mail.objects.filter(user=chosen.user).exclude(state=Mail.State.DROPPED).last()
    context = {
        "chosen": chosen,
        "kinds": [(kind.value, NAMES[kind]) for kind in Kind],
        "sends_mail": bool(settings.MAIL_URL),
        "mail_failed": bool(last_mail and last_mail.error),
        "typed": chosen.unconfirmed_address or chosen.address,
    }
    return render(request, "notifications/settings.html", context | extra, status=status)


@never_cache
@_page_with_a_form
def notification_settings(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    if request.method != "POST":
        return _settings_page(request)
    # The boxes for mail are not in the form while the server sends none.
    ways = ["in_galley", "by_mail"] if settings.MAIL_URL else ["in_galley"]
    off = {
        f"off_{way}": [kind for kind in Kind.values if kind not in request.POST.getlist(way)] for way in ways
    }
    addresses.save_preferences(user, **off)
    messages.success(request, say("Your choices are saved."))
    return redirect("notifications:settings")


@require_POST
def change_address(request: HttpRequest) -> HttpResponse:
    user, typed = signed_in(request), "" if "remove" in request.POST else request.POST.get("address", "")
    try:
        addresses.change_address(user, typed)
    except GalleyError as error:
        problem = error.failure.message.say(language())
        return _settings_page(request, getattr(error, "status", 400), typed=typed, problem=problem)
    return redirect("notifications:settings")


@never_cache
@_page_with_a_form
def confirm_address(request: HttpRequest, secret: str) -> HttpResponse:
    user = signed_in(request)
    address = addresses.address_to_confirm(user, secret)
    if request.method != "POST":
        return render(request, "notifications/confirm.html", {"address": address})
    addresses.confirm(user, address)
    messages.success(request, say("Your address is confirmed."))
    return redirect("notifications:settings")


@csrf_exempt  # a mail program's own button posts here, and the link's secret is the proof
@never_cache
@_page_with_a_form
def unsubscribe(request: HttpRequest, secret: str) -> HttpResponse:
    """Opening the link changes nothing, since mail filters open links too."""
    if (user := addresses.unsubscriber(secret)) is None:
        raise Http404
    if done := request.method == "POST":
        Preferences.objects.update_or_create(user=user, defaults={"off_by_mail": Kind.values})
    return render(request, "notifications/unsubscribe.html", {"done": done})
