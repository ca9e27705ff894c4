"""All that a preview's own host name serves."""

from django.urls import re_path

from webapp.previews.urls import file_route
from webapp.site import views
from webapp.urls import handler404, handler500

__all__ = ["handler404", "handler500", "urlpatterns"]

urlpatterns = [
    file_route,
    re_path(r"^_state$", views.working_tree_state),
    re_path(r"^documentation/docs/(?P<address>.*)$", views.page_by_host),
    re_path(r"^(?:documentation/?|documentation/docs)?$", views.page_by_host),
]
