from importlib import import_module

from django.apps import AppConfig


class QuotasConfig(AppConfig):
    name = "webapp.quotas"

    def ready(self) -> None:
        import_module("webapp.quotas.metering")
