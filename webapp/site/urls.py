from django.urls import re_path

from webapp.site import views

app_name = "site"
_SITE = r"^(?P<project>[a-z0-9-]+)/(?P<name>latest|preview-[\w-]+)"

urlpatterns = [
    re_path(_SITE + r"/documentation/docs/(?P<address>.*)$", views.page, name="page"),
    re_path(_SITE + r"(?:/|/documentation/?|/documentation/docs)?$", views.page, name="entrance"),
]
