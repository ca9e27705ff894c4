from django.urls import path

from webapp.jobs.views import health

urlpatterns = [path("healthz", health, name="health")]
