from django.urls import path

from webapp.drafts import views

app_name = "drafts"
urlpatterns = [
    path("<slug:project>/drafts/", views.start, name="start"),
    path("<slug:project>/drafts/<slug:draft_id>/", views.editor, name="editor"),
    path("<slug:project>/drafts/<slug:draft_id>/finish/", views.finish, name="finish"),
]
