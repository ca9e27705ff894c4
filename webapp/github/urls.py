from django.urls import path

from webapp.github.tasks import webhooks  # through `tasks`, which connects every receiver
from webapp.github.views import authorizing, set_up

app_name = "github"
urlpatterns = [
    path("webhooks/github", webhooks.receive, name="webhook"),
    path("admin/github/", set_up.overview, name="overview"),
    path("admin/github/app", set_up.create_app, name="create_app"),
    path("admin/github/app/created", set_up.app_created, name="app_created"),
    path("admin/github/app/forget", set_up.forget_app, name="forget_app"),
    path("admin/github/projects/<slug:project>", set_up.save_options, name="options"),
    path("admin/github/projects/<slug:project>/code", set_up.connect_code, name="connect_code"),
    path("admin/github/oauth-app", set_up.save_oauth_app, name="oauth_app"),
    path("admin/github/oauth-app/forget", set_up.forget_oauth_app, name="forget_oauth_app"),
    path("admin/github/clear", set_up.clear, name="clear"),
    path("admin/github/retry", set_up.retry, name="retry"),
    path("accounts/github/write/", authorizing.authorize, name="authorize"),
    path("accounts/github/write/withdraw", authorizing.withdraw, name="withdraw"),
]
