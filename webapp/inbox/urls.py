from importlib import import_module

from django.urls import path

from webapp.inbox import views

import_module("webapp.inbox.tasks")  # which connects every receiver

app_name = "inbox"
urlpatterns = [
    path("<slug:project>/inbox/", views.inbox_page, name="inbox"),
    path("<slug:project>/inbox/next", views.next_waiting, name="next"),
]
