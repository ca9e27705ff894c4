from tests.webapp.access import ANYONE, NOBODY, Route

HOST = {"host": "preview-pr-1.localhost"}

ROUTES = [
    Route("GET", "/paddle/preview-pr-1/", ANYONE),
    Route("GET", "/paddle/preview-pr-1/documentation/docs/zh/guides/options_cn.html", ANYONE),
    Route("GET", "/paddle/latest/documentation/docs/zh/search-list.json", ANYONE),
    Route("GET", "/paddle/latest/documentation/docs/zh/search.json?q=a", ANYONE),
    Route("GET", "/", ANYONE, headers=HOST),
    Route("GET", "/documentation/docs/zh/guides/options_cn.html", ANYONE, headers=HOST),
    Route("GET", "/_files/{w.picture}/dot.png", ANYONE, headers=HOST),
    Route("GET", "/_state", NOBODY, headers=HOST),  # only `galley preview` answers it
]
