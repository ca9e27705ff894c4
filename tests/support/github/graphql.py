"""Only review threads, which REST lacks. No schema checks these."""

from tests.support.github.calls import RESTRICTED
from tests.support.github.world import BOT


def graphql(call):
    world, query, variables = call.world, call.body["query"], call.body["variables"]
    if "reviewThreads" in query:
        firsts = [each for each in world.line_comments(variables["number"]) if "in_reply_to_id" not in each]
        start = int(variables.get("after") or 0)
        end = start + world.page_size
        nodes = [
            {"id": f"PRRT_{each['id']}", "isResolved": each["id"] in world.resolved}
            | {"comments": {"nodes": [{"id": each["node_id"]}]}}
            for each in firsts[start:end]
        ]
        threads = {"nodes": nodes, "pageInfo": {"hasNextPage": end < len(firsts), "endCursor": str(end)}}
        return {"data": {"repository": {"pullRequest": {"reviewThreads": threads}}}}
    if call.is_restricted(call.world.full_name):
        return {"data": None, "errors": [{"type": "FORBIDDEN", "message": RESTRICTED}]}
    identity = int(variables["thread"].removeprefix("PRRT_"))
    login, author = call.actor.login, world.pulls[world.review_comment(identity)["pr"]]["author"]
    as_app = call.actor.kind in ("installation", "app-user")
    entitled = login in (BOT, author) or world.may_push(login, call.world.full_name)
    if not entitled or (as_app and world.permissions.get("contents") != "write"):
        return {"data": None, "errors": [{"type": "FORBIDDEN", "message": "Resource not accessible"}]}
    name = "unresolveReviewThread" if "unresolveReviewThread" in query else "resolveReviewThread"
    world.resolve(identity, name == "resolveReviewThread")
    return {"data": {name: {"thread": {"id": variables["thread"]}}}}
