from django.urls import path, re_path, register_converter
from django.urls.converters import StringConverter

from webapp.previews import files
from webapp.previews.choices import CHOICE
from webapp.previews.views import branches, drift, home, rules, stale, workspace

app_name = "previews"
file_route = re_path(r"^_files/(?P<blob>[0-9a-f]{40,64})/(?P<name>[^/]+)$", files.serve_file, name="file")


class _Choice(StringConverter):
    regex = f"(?:{CHOICE})"


register_converter(_Choice, "choice")

urlpatterns = [
    path("", home.home, name="home"),
    path("open", home.open_pull_request, name="open"),
    path("rules/", rules.rule_list, name="rules"),
    path("rules/<slug:name>/", rules.rule_page, name="rule"),
    file_route,
    path("<slug:project>/paste/<slug:paste_id>/", home.shared_paste, name="paste"),
    path("<slug:project>/pull/<int:pr>/", workspace.pull_request, name="workspace"),
    path("<slug:project>/pull/<int:pr>/submit", workspace.resubmit, name="resubmit"),
    path("<slug:project>/pull/<int:pr>/code-approval", workspace.approve_code, name="code-approval"),
    path("<slug:project>/pull/<int:pr>/state", workspace.state, name="state"),
    path("<slug:project>/pull/<int:pr>/fixes.patch", workspace.fixes, name="fixes"),
    path("<slug:project>/pull/<int:pr>/<choice:choice>/", workspace.pull_request, name="choice"),
    path("<slug:project>/pull/<int:pr>/<choice:choice>/submit", workspace.resubmit),
    path("<slug:project>/pull/<int:pr>/<choice:choice>/state", workspace.state),
    path("<slug:project>/pull/<int:pr>/<choice:choice>/fixes.patch", workspace.fixes),
    path("<slug:project>/code/<int:pr>/", branches.code_pull_request),
    path("<slug:project>/branch/<str:refs>/", branches.branch, name="branch"),
    path("<slug:project>/branch/<str:refs>/submit", branches.resubmit),
    path("<slug:project>/branch/<str:refs>/state", branches.state),
    path("<slug:project>/branch/<str:refs>/fixes.patch", branches.fixes),
    path("<slug:project>/shared/<slug:token>/", workspace.shared, name="shared"),
    path("<slug:project>/shared/<slug:token>/state", workspace.shared_state, name="shared-state"),
    path("<slug:project>/drift/", drift.drift_page, name="drift"),
    path("<slug:project>/pair/", drift.pair, name="pair"),
    path("<slug:project>/stale", stale.passages, name="stale"),
]
