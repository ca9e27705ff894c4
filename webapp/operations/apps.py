from importlib import import_module

from django.apps import AppConfig


class OperationsConfig(AppConfig):
    name = "webapp.operations"

    def ready(self) -> None:
        for name in ("commits", "reports"):  # for their receivers
            import_module(f"webapp.operations.{name}")
