from importlib import import_module

from django.apps import AppConfig


class PreviewsConfig(AppConfig):
    name = "webapp.previews"

    def ready(self) -> None:
        import_module("webapp.previews.topics")
