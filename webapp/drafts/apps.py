from importlib import import_module

from django.apps import AppConfig


class DraftsConfig(AppConfig):
    name = "webapp.drafts"

    def ready(self) -> None:
        import_module("webapp.drafts.access")  # it listens for sign-ins
