"""The JSON API. Each app that has an `api` module adds its `router`."""

from http import HTTPStatus
from importlib import import_module

from django.apps import apps
from django.http import Http404, HttpRequest, HttpResponse
from django.utils.module_loading import module_has_submodule
from ninja import NinjaAPI
from ninja.errors import HttpError, ValidationError

from builder.core.errors import Failure, GalleyError
from builder.core.messages import Message, verbatim
from webapp import failures

api = NinjaAPI(title="Galley", version="1", urls_namespace="api")
api.add_exception_handler(GalleyError, failures.explain)  # type: ignore[arg-type]
api.add_exception_handler(Http404, failures.not_found)  # type: ignore[arg-type]


@api.exception_handler(ValidationError)
def invalid_request(request: HttpRequest, error: ValidationError) -> HttpResponse:
    first = error.errors[0]
    detail = f"{'.'.join(map(str, first['loc'][2:] or first['loc']))}: {first['msg']}"
    message = Message("The request is not valid. {detail}", detail=detail)
    return failures.respond(request, Failure("bad-request", message), HTTPStatus.BAD_REQUEST)


@api.exception_handler(HttpError)
def refused_request(request: HttpRequest, error: HttpError) -> HttpResponse:
    code = HTTPStatus(error.status_code).phrase.lower().replace(" ", "-")
    message = verbatim(str(error))
    if isinstance(error.__cause__, ValueError):
        message = Message("The body is not JSON in UTF-8: {cause}", cause=error.__cause__)
    return failures.respond(request, Failure(code, message), error.status_code)


for app in apps.get_app_configs():
    if app.name.startswith("webapp.") and module_has_submodule(app.module, "api"):
        api.add_router("", import_module(f"{app.name}.api").router)
