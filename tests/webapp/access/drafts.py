from io import BytesIO

from tests.support.repos import PIXEL
from tests.webapp.access import ANYONE, AUTHOR, Route
from webapp.drafts import editing, sharing, starting
from webapp.reviews.threads import Remark, Target, start_thread

PAGE = "docs/guides/drafted_cn.rst"
TEXT = {"path": PAGE, "source": "标题\n==\n"}
CATALOG = {"path": "docs/locales/ja/LC_MESSAGES/index.po", "source": 'msgid "Title"\nmsgstr ""\n'}
DRAFT = "/api/v1/drafts/{w.draft.pk}"


def prepare(world):
    world.draft = starting.new_draft(world.project, world.users["author"])
    editing.save_text(world.draft, PAGE, TEXT["source"], world.draft.version)
    editing.save_text(world.draft, CATALOG["path"], CATALOG["source"], world.draft.version)
    # Shared once, for a suggestion to be made, and now private again.
    preview = sharing.share(world.draft)
    preview.refresh_from_db()
    remark = Remark("", suggestion="题目")
    world.draft_suggestion = start_thread(preview.current, Target(PAGE, 1), world.users["reviewer"], remark)
    sharing.stop_sharing(world.draft)


def versioned(**fields):
    return lambda world: fields | {"version": world.draft.version}


ROUTES = [
    Route("GET", "/paddle/drafts/", ANYONE),
    Route("GET", "/paddle/drafts/{w.draft.pk}/", AUTHOR),
    Route("GET", "/paddle/drafts/{w.draft.pk}/finish/", AUTHOR),
    Route("POST", "/api/v1/drafts", ANYONE, json={}),
    Route("GET", "/api/v1/drafts", ANYONE, of_no_project=True),
    *(
        Route("GET", DRAFT + part, AUTHOR)
        for part in ("", "/history", "/base", "/summary", "/patch", "/archive")
    ),
    *(Route("GET", f"{DRAFT}/{part}?path={PAGE}", AUTHOR) for part in ("files", "names")),
    Route("PATCH", DRAFT, AUTHOR, json={"title": "标题"}),
    Route("DELETE", DRAFT, AUTHOR),
    Route("POST", f"{DRAFT}/history", AUTHOR, json=TEXT),
    Route("DELETE", f"{DRAFT}/history", AUTHOR),
    Route("PUT", f"{DRAFT}/files", AUTHOR, json=versioned(**TEXT)),
    Route("POST", f"{DRAFT}/pages", AUTHOR, json=versioned(template="guide", name="docs/new_cn.md")),
    Route("POST", f"{DRAFT}/pictures?path=docs/new.png", AUTHOR, form=lambda _: {"file": BytesIO(PIXEL)}),
    Route("POST", f"{DRAFT}/rename", AUTHOR, json=versioned(path=PAGE, new_path="docs/moved_cn.rst")),
    *(Route("POST", f"{DRAFT}/{part}", AUTHOR, json=versioned(path=PAGE)) for part in ("delete", "revert")),
    Route("POST", f"{DRAFT}/restore", AUTHOR, json=versioned(number=1)),
    Route("POST", f"{DRAFT}/update", AUTHOR, json=versioned()),
    *(Route(method, f"{DRAFT}/share", AUTHOR) for method in ("PUT", "DELETE")),
    *(Route("POST", f"{DRAFT}/{part}", AUTHOR, json=TEXT) for part in ("render", "fix")),
    Route("POST", f"{DRAFT}/command", AUTHOR, json=TEXT | {"command": "fit-underline", "line": 1}),
    Route("POST", f"{DRAFT}/entry", AUTHOR, json=CATALOG | {"msgid": "Title"}),
    Route(
        "PUT",
        f"{DRAFT}/translations",
        AUTHOR,
        json=versioned(path=CATALOG["path"], msgid="Title", msgstr="题"),
    ),
    Route("POST", f"{DRAFT}/merge", AUTHOR, json={"ancestor": "", "mine": "a", "theirs": "b"}),
    Route("POST", DRAFT + "/suggestions/{w.draft_suggestion.pk}", AUTHOR),
]
