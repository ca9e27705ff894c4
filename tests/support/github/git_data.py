"""The REST operations on git's own objects and refs, each named after its id."""

import base64
import os
import subprocess
import tempfile

from tests.support.github.world import Refused, user
from tests.support.repos import IDENTITY


def _is_ancestor(repo, older, newer):
    return not repo.git("rev-list", "-1", f"{newer}..{older}")


def repos_compare_commits(call):
    base, head = call["base"], call["head"]
    ahead, behind = _is_ancestor(call.repo, base, head), _is_ancestor(call.repo, head, base)
    status = {(True, True): "identical", (True, False): "ahead", (False, True): "behind"}
    commit = {"sha": base, "author": user(call.actor.login), "committer": user(call.actor.login)}
    commits = {"base_commit": commit, "merge_base_commit": commit}
    return 200, {"status": status.get((ahead, behind), "diverged"), **commits}


def _ref_json(repo, ref):
    sha = repo.git("for-each-ref", "--format=%(objectname)", ref)
    if not sha:
        raise Refused(404, "Not Found")
    return {"ref": ref, "object": {"type": "commit", "sha": sha}}


def git_get_ref(call):
    return 200, _ref_json(call.repo, f"refs/{call['ref']}")


def git_create_ref(call):
    repo, ref = call.pushable(), call.body["ref"]
    if repo.git("for-each-ref", ref):
        raise Refused(422, "Reference already exists")
    # A branch that brings changed workflows into a fork needs the `workflow` scope, and the refusal is a 404.
    if repo.git("diff", "--name-only", repo.branch, call.body["sha"], "--", ".github/workflows"):
        raise Refused(404, "Not Found")
    repo.git("update-ref", ref, call.body["sha"])
    return 201, _ref_json(repo, ref)


def git_update_ref(call):
    repo, ref = call.pushable(), f"refs/{call['ref']}"
    if not call.body.get("force") and not _is_ancestor(repo, ref, call.body["sha"]):
        raise Refused(422, "Update is not a fast forward")
    repo.git("update-ref", ref, call.body["sha"])
    call.world.branch_moved(call.full_name, ref.removeprefix("refs/heads/"))
    return 200, _ref_json(repo, ref)


def git_delete_ref(call):
    repo, ref = call.pushable(), f"refs/{call['ref']}"
    if not repo.git("for-each-ref", ref):
        raise Refused(422, "Reference does not exist")
    repo.git("update-ref", "-d", ref)
    return 204, None


def git_get_commit(call):
    commit = call["commit_sha"]
    return 200, {"sha": commit, "tree": {"sha": call.repo.git("rev-parse", f"{commit}^{{tree}}")}}


def _blob(repo, data):
    return repo.git("hash-object", "-w", "--stdin", stdin=data)


def git_create_blob(call):
    content = call.body["content"]
    data = base64.b64decode(content) if call.body.get("encoding") == "base64" else content.encode()
    return 201, {"sha": _blob(call.pushable(), data)}


def _git(repo, variables, *arguments, stdin=""):
    command, env = ["git", "-C", repo.path, *arguments], os.environ | IDENTITY | variables
    done = subprocess.run(command, env=env, input=stdin.encode(), capture_output=True)
    if done.returncode:
        raise Refused(422, done.stderr.decode())
    return done.stdout.decode().strip()


def git_create_tree(call):
    repo, entries = call.pushable(), []
    base = call.body["base_tree"]
    for each in call.body["tree"]:
        sha = _blob(repo, each["content"].encode()) if "content" in each else each["sha"]
        if sha is None:
            _git(repo, {}, "cat-file", "-e", f"{base}:{each['path']}")  # only what is there can be deleted
        entries.append(f"{each['mode'] if sha else 0} {sha or '0' * 40}\t{each['path']}\0")
    with tempfile.TemporaryDirectory() as folder:
        index = {"GIT_INDEX_FILE": f"{folder}/index"}
        _git(repo, index, "read-tree", base)
        _git(repo, index, "update-index", "-z", "--index-info", stdin="".join(entries))
        return 201, {"sha": _git(repo, index, "write-tree")}


def git_create_commit(call):
    login = call.actor.login
    author = {"GIT_AUTHOR_NAME": login, "GIT_AUTHOR_EMAIL": f"{login}@users.github.invalid"}
    author["GIT_AUTHOR_DATE"] = call.world.now()
    parents = [argument for each in call.body["parents"] for argument in ("-p", each)]
    sha = _git(
        call.pushable(), author, "commit-tree", *parents, call.body["tree"], stdin=call.body["message"]
    )
    return 201, {"sha": sha}
