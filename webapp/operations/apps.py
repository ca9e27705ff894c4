from importlib import import_module

from django.apps import AppConfig


class OperationsConfig(AppConfig):
    name = "webapp.operations"

    def ready(self) -> None:
        import_module("webapp.operations.commits")  # for its receiver
