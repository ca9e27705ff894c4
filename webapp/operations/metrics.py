"""Prometheus metrics. They are read from the database, so every web process gives the same."""

from collections.abc import Iterator

from django.db.models import Count, Min, QuerySet
from django.utils import timezone
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from webapp.jobs.models import BULK, INTERACTIVE, Job, Worker
from webapp.previews.models import Preview, Revision


def _counted(name: str, meaning: str, rows: QuerySet, *labels: str) -> GaugeMetricFamily:
    gauge = GaugeMetricFamily(name, meaning, labels=labels)
    for *values, count in rows.order_by().values_list(*labels).annotate(Count("pk")):
        gauge.add_metric(values, count)
    return gauge


def _longest_waits() -> GaugeMetricFamily:
    gauge = GaugeMetricFamily("galley_queue_wait_seconds", "Age of the oldest queued job.", labels=["queue"])
    for queue in (INTERACTIVE, BULK):
        oldest = Job.objects.filter(state=Job.State.QUEUED, queue=queue).aggregate(at=Min("created_at"))["at"]
        gauge.add_metric([queue], (timezone.now() - oldest).total_seconds() if oldest else 0)
    return gauge


class Metrics(Collector):
    def collect(self) -> Iterator[GaugeMetricFamily]:
        yield _counted("galley_workers", "Workers that are alive.", Worker.objects.alive(), "queue")
        recent = "Jobs that are waiting or running, or ended in the last ten minutes."
        yield _counted("galley_jobs", recent, Job.objects.all(), "queue", "kind", "state")
        yield _longest_waits()
        yield _counted(
            "galley_revisions", "Revisions by the state of their build.", Revision.objects.all(), "status"
        )
        yield GaugeMetricFamily(
            "galley_failed_previews", "Previews that have failed.", Preview.objects.failed().count()
        )
