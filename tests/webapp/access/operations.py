from tests.webapp.access import ADMINS, Route

ROUTES = [
    Route("GET", "/admin/", ADMINS),
    Route("POST", "/admin/previews/{w.preview.pk}/retry", ADMINS),
    Route("POST", "/admin/previews/clear", ADMINS),
    Route("POST", "/admin/projects/add", ADMINS, form={"repo": ""}, status=400),
    Route("POST", "/admin/projects/{w.project.pk}/fetch", ADMINS),
    Route("GET", "/metrics", ADMINS),
]
