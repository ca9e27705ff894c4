from importlib import import_module

from django.apps import AppConfig


class OperationsConfig(AppConfig):
    name = "webapp.operations"

    def ready(self) -> None:
        for name in ("adding", "commits", "reports"):  # for their jobs and receivers
            import_module(f"webapp.operations.{name}")
