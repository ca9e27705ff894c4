"""The REST operations, each named after its id, with the refusals that no schema states."""

from tests.support.github.calls import LONGEST_BODY, invalid
from tests.support.github.world import APP_ID, BOT, INSTALLATION_ID, Refused, user

TOKEN_SECONDS = 3600


def _found(items, identity):
    item = next((each for each in items if each["id"] == identity), None)
    if item is None:
        raise Refused(404, "Not Found")
    return item


def apps_create_from_manifest(call):
    if (manifest := call.world.manifests.pop(call["code"], None)) is None:
        raise Refused(404, "Not Found")
    call.world.permissions = manifest["default_permissions"]
    slug = BOT.removesuffix("[bot]")
    return 201, {
        "id": APP_ID,
        "slug": slug,
        "name": manifest["name"],
        "html_url": f"{call.world.url}/apps/{slug}",
        "client_id": call.world.app_client[0],
        "client_secret": call.world.app_client[1],
        "pem": call.world.private_key,
        "webhook_secret": call.world.webhook_secret,
    }


def apps_get_repo_installation(call):
    if not call.world.installed:
        raise Refused(404, "Not Found")
    return 200, {"id": INSTALLATION_ID, "account": user(call["owner"]), "permissions": call.world.permissions}


def apps_create_installation_access_token(call):
    if not call.world.installed or call["installation_id"] != INSTALLATION_ID:
        raise Refused(404, "Not Found")
    expires = call.world.clock() + TOKEN_SECONDS
    token = call.world.token(BOT, "installation", expires=expires)
    return 201, {"token": token, "expires_at": call.world.now(TOKEN_SECONDS)}


def users_get_authenticated(call):
    if call.actor.kind == "installation":
        raise Refused(403, "Resource not accessible by integration")
    return 200, user(call.actor.login) | {"user_view_type": "private", "name": None, "email": None}


def users_list_emails_for_authenticated_user(call):
    if call.actor.kind != "oauth":
        raise Refused(403, "Resource not accessible by integration")
    if "user:email" not in call.actor.scopes:
        raise Refused(404, "Not Found")
    return 200, call.world.emails.get(call.actor.login, [])


def repos_get(call):
    if call.actor is None:
        return 200, call.world.repository_json(call.full_name)
    push = call.world.may_push(call.actor.login, call.full_name)
    more = {"permissions": {"admin": False, "pull": True, "push": push}}
    if call.full_name != call.world.full_name:
        more["parent"] = call.world.repository_json(call.world.full_name)
    return 200, call.world.repository_json(call.full_name) | more


def repos_get_collaborator_permission_level(call):
    level = call.world.access.get(call["username"], "none" if call.world.private else "read")
    return 200, {"permission": level, "role_name": level, "user": user(call["username"])}


def repos_create_fork(call):
    if call.actor.kind in ("installation", "app-user"):
        raise Refused(403, "Resource not accessible by integration")
    call.needs("contents")
    if not call.world.allows_forking:
        raise Refused(403, "The repository exists, but forking is disabled.")
    return 202, call.world.repository_json(call.world.fork(call.actor.login))


def repos_create_commit_status(call):
    if not call.world.may_push(call.actor.login, call.full_name):
        raise Refused(404, "Not Found")
    if len(call.body.get("description") or "") > 140:
        raise invalid("description is too long (maximum is 140 characters)")
    call.world.statuses.append(call.body | {"sha": call["sha"]})
    return 201, call.body


def repos_list_commit_statuses_for_ref(call):
    return 200, [each for each in reversed(call.world.statuses) if each["sha"] == call["ref"]]


def pulls_update(call):
    call.needs("pull_requests")
    call.world.edit_pull(call.number, **call.body)
    return 200, call.world.pull_json(call.number)


def pulls_get(call):
    return 200, call.world.pull_json(call.number)


def pulls_list(call):
    state, head = call.parameters.get("state", "open"), call.parameters.get("head")
    return 200, [
        call.world.pull_json(number)
        for number, pull in reversed(call.world.pulls.items())
        if state in ("all", pull["state"]) and head in (None, _label(pull))
    ]


def _label(pull):
    return f"{pull['head_repo'].split('/')[0]}:{pull['branch']}"


def pulls_create(call):
    call.needs("pull_requests")
    world, body = call.world, call.body
    owner, _, branch = body["head"].rpartition(":")
    head_repo = f"{owner or call['owner']}/{call['repo']}"
    if head_repo not in world.repos or not world.repos[head_repo].git("branch", "--list", branch):
        raise Refused(422, "Validation Failed", [{"field": "head", "code": "invalid"}])
    if any(pull["state"] == "open" and _label(pull) == body["head"] for pull in world.pulls.values()):
        raise invalid(f"A pull request already exists for {body['head']}.")
    number = world.add_pull(call.actor.login, head_repo, branch, body["base"], body["title"], call.text())
    return 201, world.pull_json(number)


def issues_list_comments(call):
    return 200, call.world.timeline(call.number)


def issues_create_comment(call):
    call.needs("pull_requests")
    return 201, call.world.say(call.number, call.actor.login, call.text())


def issues_update_comment(call):
    call.needs("pull_requests")
    comment = _found(call.world.issue_comments, call["comment_id"])
    comment["body"] = call.text()
    return 200, comment


def _checked_place(call, commit, comment):
    line, start, side = comment.get("line"), comment.get("start_line"), comment.get("side", "RIGHT")
    hunks = call.world.hunks(call.number, commit, comment["path"], side)
    if start is not None and start >= line:
        raise Refused(422, "Unprocessable Entity", ["Start line must precede the end line."])
    if not any(line in hunk and (start or line) in hunk for hunk in hunks):
        raise Refused(422, "Unprocessable Entity", ["Line could not be resolved"])
    return call.world.place(commit, comment["path"], line, start, side)


def _may_review(call):
    call.needs("pull_requests")
    if call.actor.login in call.world.pending_reviewers:
        raise Refused(422, "Unprocessable Entity", ["User can only have one pending review per pull request"])


def pulls_create_review(call):
    """One bad comment loses the whole review."""
    _may_review(call)
    world, pull, event = call.world, call.world.pulls[call.number], call.body.get("event")
    commit = call.body.get("commit_id", pull["head"])
    if event in ("APPROVE", "REQUEST_CHANGES") and call.actor.login == pull["author"]:
        raise Refused(422, "Unprocessable Entity", ["Can not approve your own pull request"])
    if commit not in world.repo.git("rev-list", pull["head"]).split():
        raise Refused(422, "Unprocessable Entity", ["The commitOID is not part of the pull request"])
    comments = call.body.get("comments", [])
    too_long = any(len(each.get("body", "")) > LONGEST_BODY for each in [call.body, *comments])
    if too_long or (event in ("COMMENT", "REQUEST_CHANGES") and not call.body.get("body")):
        raise Refused(422, "Unprocessable Entity", ["Body is missing or too long"])
    places = [_checked_place(call, commit, each) for each in comments]
    states = {"APPROVE": "APPROVED", "REQUEST_CHANGES": "CHANGES_REQUESTED", "COMMENT": "COMMENTED"}
    review = {"id": next(world.ids), "pr": call.number, "user": user(call.actor.login), "commit_id": commit}
    review |= {"body": call.text(), "state": states.get(event, "PENDING"), "submitted_at": world.now()}
    world.reviews.append(review)
    for comment, place in zip(comments, places, strict=True):
        place["pull_request_review_id"] = review["id"]
        world.add_review_comment(call.number, call.actor.login, comment["body"], **place)
    world.touch(call.number, "pull_request_review", "submitted")
    return 200, review


def pulls_update_review(call):
    call.needs("pull_requests")
    review = _found(call.world.reviews, call["review_id"])
    if review["user"]["login"] != call.actor.login and not call.world.may_push(
        call.actor.login, call.world.full_name
    ):
        raise Refused(404, "Not Found")
    review["body"] = call.text()
    return 200, review


def pulls_list_reviews(call):
    return 200, call.world.reviews_of(call.number)


def pulls_list_review_comments(call):
    return 200, call.world.line_comments(call.number)


def pulls_create_reply_for_review_comment(call):
    _may_review(call)
    if "in_reply_to_id" in call.world.review_comment(call["comment_id"]):
        raise invalid("Replies to replies are not supported.")
    return 201, call.world.reply(call["comment_id"], call.actor.login, call.text())


def _own_comment(call):
    call.needs("pull_requests")
    author = call.world.review_comment(call["comment_id"])["user"]["login"]
    if author != call.actor.login and not call.world.may_push(call.actor.login, call.world.full_name):
        raise Refused(403, "Must have admin rights to Repository.")
    return call["comment_id"]


def pulls_update_review_comment(call):
    return 200, call.world.edit_comment(_own_comment(call), call.text())


def pulls_delete_review_comment(call):
    return 204, call.world.delete_comment(_own_comment(call))


def _run_json(run):
    output = run["output"] | {"annotations_count": len(run["annotations"])}
    return run | {"output": output, "pull_requests": []}  # as for every pull request from a fork


def _update_run(call, run):
    """Annotations are appended, never replaced."""
    if call.actor.kind != "installation":
        raise Refused(403, "You must authenticate via a GitHub App.")
    call.needs("checks")
    output = dict(call.body.get("output", run["output"]))
    annotations = output.pop("annotations", [])
    for each in annotations:
        if "start_column" in each and each["start_line"] != each["end_line"]:
            raise invalid("Columns are only for an annotation on one line")
        if len(each.get("title", "")) > 255 or len(each["message"].encode()) > LONGEST_BODY:
            raise invalid("An annotation is too long")
        if not 1 <= each["start_line"] <= each["end_line"]:
            raise invalid("An annotation's lines are not valid")
    run.update(call.body, output=output, annotations=run["annotations"] + annotations)
    if run["conclusion"]:
        run["status"] = "completed"
    return _run_json(run)


def checks_create(call):
    run = {
        "id": next(call.world.ids),
        "status": "queued",
        "conclusion": None,
        "output": {},
        "annotations": [],
    }
    answer = _update_run(call, run)
    call.world.check_runs.append(run)
    return 201, answer


def checks_update(call):
    return 200, _update_run(call, _found(call.world.check_runs, call["check_run_id"]))


def checks_list_for_ref(call):
    runs = [_run_json(each) for each in call.world.runs(call["ref"])]
    runs = runs if call.parameters.get("filter") == "all" else runs[-1:]
    return 200, {"total_count": len(runs), "check_runs": runs}
