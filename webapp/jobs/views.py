from http import HTTPStatus

from django.db import DatabaseError
from django.http import HttpRequest, JsonResponse

from webapp.jobs.models import BULK, INTERACTIVE, Worker


def health(request: HttpRequest) -> JsonResponse:
    try:
        served = set(Worker.objects.alive().filter(warm=True).values_list("queue", flat=True))
        needed = () if request.GET.get("only") == "web" else (INTERACTIVE, BULK)
        missing = [f"{queue} worker" for queue in needed if queue not in served]
    except DatabaseError:
        missing = ["database"]
    status = HTTPStatus.SERVICE_UNAVAILABLE if missing else HTTPStatus.OK
    response = JsonResponse({"status": "waiting" if missing else "ok", "missing": missing}, status=status)
    response._has_been_logged = True  # type: ignore[attr-defined]  # starting up is no error
    return response
