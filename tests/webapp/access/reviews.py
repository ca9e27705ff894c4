from tests.webapp.access import ADMINS, ANYONE, AUTHOR, NOBODY, REVIEWERS, SIGNED_IN, Route
from webapp.reviews.dismissals import dismiss
from webapp.reviews.threads import Remark, Target, start_thread

PREVIEW = "/api/v1/previews/{w.preview.pk}"
THREAD = PREVIEW + "/threads/{w.comment.thread_id}"
COMMENT = PREVIEW + "/comments/{w.comment.pk}"
GUESSED = "/api/v1/previews/{w.shared_preview.pk}"
SHARED = "/api/v1/previews/{w.shared_preview.token}"


def prepare(world):
    revision, author = world.preview.current, world.users["author"]
    world.comment = start_thread(revision, Target(world.path, 4), author, Remark("请改", "- 已改"))
    world.shared_preview.refresh_from_db()
    world.shared_comment = start_thread(
        world.shared_preview.current, Target(world.path, 1), author, Remark("好")
    )
    world.finding = next(each for each in revision.all_findings() if each.line == 5)
    world.dismissal = dismiss(revision, world.finding, world.users["reviewer"], "有意如此")


def new_thread(world):
    return {"path": world.path, "line": 1, "quote": "", "body": "请看"}


ROUTES = [
    Route("GET", PREVIEW + "/threads", ANYONE),
    Route("POST", PREVIEW + "/threads", SIGNED_IN, json=new_thread),
    Route("POST", PREVIEW + "/locate", SIGNED_IN, json=new_thread),
    Route("PATCH", THREAD, AUTHOR | REVIEWERS, json={"resolved": True}),
    Route("POST", THREAD + "/comments", SIGNED_IN, json={"body": "同意"}),
    Route("PATCH", COMMENT, AUTHOR, json={"body": "改过了"}),
    Route("DELETE", COMMENT, AUTHOR | ADMINS),
    Route("GET", COMMENT + "/rendered", ANYONE),
    Route("GET", PREVIEW + "/review", ANYONE),
    Route("GET", PREVIEW + "/export?format=md", ANYONE),
    Route("POST", PREVIEW + "/reviews", SIGNED_IN, json={"verdict": "comment", "body": "看过了"}),
    Route("POST", PREVIEW + "/reviews", REVIEWERS, json={"verdict": "approve"}),
    Route("POST", PREVIEW + "/reviews", REVIEWERS, json={"verdict": "request_changes", "body": "请改"}),
    Route("GET", PREVIEW + "/groups", ANYONE),
    Route("PUT", PREVIEW + "/viewed", SIGNED_IN, json=lambda world: {"path": world.path}),
    Route(
        "POST", PREVIEW + "/dismissals", REVIEWERS, json=lambda w: w.finding.as_json() | {"reason": "有意"}
    ),
    Route("DELETE", PREVIEW + "/dismissals/{w.dismissal.pk}", REVIEWERS),
    Route("GET", SHARED + "/threads", ANYONE),
    Route("POST", SHARED + "/threads", SIGNED_IN, json=new_thread),
    Route("GET", GUESSED, NOBODY),
    Route("GET", GUESSED + "/threads", NOBODY),
    Route("GET", GUESSED + "/export", NOBODY),
    Route("POST", GUESSED + "/threads", NOBODY, json=new_thread),
    Route("POST", PREVIEW + "/threads/{w.shared_comment.thread_id}/comments", NOBODY, json={"body": "猜"}),
    Route("DELETE", PREVIEW + "/comments/{w.shared_comment.pk}", NOBODY),
]
