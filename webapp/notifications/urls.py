from importlib import import_module

from django.urls import include, path

from webapp.notifications import views

import_module("webapp.notifications.tasks")  # which connects every receiver

app_name = "notifications"
_routes = [
    path("", views.notification_list, name="list"),
    path("settings/", views.notification_settings, name="settings"),
    path("address", views.change_address, name="address"),
    path("confirm/<str:secret>", views.confirm_address, name="confirm"),
    path("unsubscribe/<str:secret>", views.unsubscribe, name="unsubscribe"),
]
urlpatterns = [path("accounts/notifications/", include(_routes))]
