from django.apps import apps
from django.urls import include, path
from django.utils.module_loading import module_has_submodule

from webapp.api import api

handler404 = "webapp.failures.not_found"
handler500 = "webapp.failures.server_error"

urlpatterns = [
    path("api/v1/", api.urls),
    *(
        path("", include(f"{app.name}.urls"))
        for app in apps.get_app_configs()
        if app.name.startswith("webapp.") and module_has_submodule(app.module, "urls")
    ),
]
