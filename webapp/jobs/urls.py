from django.urls import path

from webapp.jobs.streams import event_stream
from webapp.jobs.views import health

urlpatterns = [path("healthz", health, name="health"), path("_events", event_stream)]
