from django.urls import path

from webapp.operations import views

app_name = "operations"

urlpatterns = [
    path("admin/", views.overview, name="overview"),
    path("admin/previews/<int:preview_id>/retry", views.retry, name="retry"),
    path("admin/previews/clear", views.clear, name="clear"),
    path("admin/projects/add", views.add, name="add"),
    path("admin/projects/<int:project_id>/fetch", views.fetch, name="fetch"),
    path("admin/projects/<int:project_id>/trust", views.trust, name="trust"),
    path("admin/projects/<int:project_id>/rebuild", views.rebuild, name="rebuild"),
    path("metrics", views.metrics, name="metrics"),
]
