from http import HTTPStatus

from django.db import DatabaseError
from django.http import HttpRequest, JsonResponse

from webapp.jobs.messages import broker_trouble
from webapp.jobs.models import BULK, INTERACTIVE, Worker


def health(request: HttpRequest) -> JsonResponse:
    only_web = request.GET.get("only") == "web"
    try:
        served = set(Worker.objects.alive().filter(warm=True).values_list("queue", flat=True))
        needed = () if only_web else (INTERACTIVE, BULK)
        missing = [f"{queue} worker" for queue in needed if queue not in served]
    except DatabaseError:
        missing = ["database"]
    if not only_web and broker_trouble():
        missing.append("broker")
    status = HTTPStatus.SERVICE_UNAVAILABLE if missing else HTTPStatus.OK
    response = JsonResponse({"status": "waiting" if missing else "ok", "missing": missing}, status=status)
    response._has_been_logged = True  # type: ignore[attr-defined]  # starting up is no error
    return response
