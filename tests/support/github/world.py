"""What the double holds, and what people do on GitHub's own pages."""

import re
import secrets
import subprocess
import uuid
import zlib
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import count

from tests.support.repos import Repo

OWNER, NAME = "PaddlePaddle", "docs"
FULL_NAME = f"{OWNER}/{NAME}"
BOT = "galley-test[bot]"
APP_ID, INSTALLATION_ID, REPOSITORY_ID = 4242, 77, 1001
_HUNK = re.compile(r"^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@", re.MULTILINE)


class Refused(Exception):
    def __init__(self, status, message, errors=None, headers=None):
        self.status, self.headers = status, headers or {}
        self.body = {"message": message, "documentation_url": "https://github.invalid/"}
        self.body |= {"errors": errors} if errors else {}


@dataclass(frozen=True)
class Actor:
    login: str
    kind: str = "token"  # or "installation", "app" (its JWT), "app-user", "oauth"
    scopes: tuple = ("repo",)
    expires: float = float("inf")


class Fork(Repo):
    """Forks share their objects with the repository they came from, as on GitHub."""

    def __init__(self, path, source, ready_at):
        self.path, self.branch, self.ready_at = path, source.branch, ready_at
        subprocess.run(["git", "clone", "--quiet", "--bare", "--shared", source.path, path], check=True)


def user(login):
    return {"login": login, "id": zlib.crc32(login.encode()), "type": "Bot" if login == BOT else "User"}


class World:
    def __init__(self, repo, clock, full_name=FULL_NAME):
        self.repo, self.clock, self.full_name = repo, clock, full_name
        self.repos = {self.full_name: repo}
        self.access = {}  # login: "admin", "write" or "read"
        self.emails = {}  # login: a list of {"email", "primary", "verified"}
        self.permissions = {
            "checks": "write",
            "contents": "write",
            "pull_requests": "write",
            "metadata": "read",
        }
        self.installed = True
        self.private = self.restricts_oauth_apps = False
        self.private_mode = False  # of Enterprise: even public repositories need an account
        self.allows_forking = True
        self.fetches = []  # for each request of git's, its caller's login or ""
        self.fork_seconds = 0
        self.tokens, self.pulls = {}, {}
        self.issue_comments, self.reviews, self.review_comments = [], [], []
        self.check_runs, self.statuses = [], []
        self.resolved = set()  # ids of threads' first comments
        self.pending_reviewers = set()  # who have begun a review on GitHub's own page
        self.deliveries = []  # (event, GUID, payload), not yet sent
        self._hunks = {}
        self.ids = count(3_000_000_001)  # past 32 bits, as GitHub's are

    def now(self, plus=0):
        return datetime.fromtimestamp(self.clock() + plus, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")

    def token(self, login, kind="token", **facts):
        prefix = {"token": "ghp", "installation": f"ghs_{APP_ID}", "app-user": "ghu", "oauth": "gho"}[kind]
        token = f"{prefix}_{secrets.token_hex(40)}"
        self.tokens[token] = Actor(login, kind, **facts)
        return token

    def revoke(self, login):
        self.tokens = {token: actor for token, actor in self.tokens.items() if actor.login != login}

    def may_read(self, actor, full_name):
        if actor is None and self.private_mode:
            return False
        if full_name not in self.repos or not self.private:
            return full_name in self.repos
        if actor is None or actor.kind in ("app", "installation"):
            return actor is not None and self.installed and full_name == self.full_name
        return actor.login in self.access and "repo" in actor.scopes

    def may_push(self, login, full_name):
        own = full_name.startswith(f"{login}/")
        return own or (full_name == self.full_name and self.access.get(login) in ("admin", "write"))

    def fork(self, login):
        name = f"{login}/{self.full_name.partition('/')[2]}"
        if name not in self.repos:
            path = self.repo.path.with_name(f"fork-{uuid.uuid4().hex}.git")
            self.repos[name] = Fork(path, self.repo, self.clock() + self.fork_seconds)
        return name

    def repository_json(self, full_name):
        owner, name = full_name.split("/")
        facts = {
            "name": name,
            "full_name": full_name,
            "owner": user(owner),
            "fork": full_name != self.full_name,
        }
        identity = REPOSITORY_ID if full_name == self.full_name else zlib.crc32(full_name.encode())
        facts["allow_forking"] = self.allows_forking
        return facts | {"id": identity, "default_branch": self.repo.branch, "private": self.private}

    def pull_json(self, number):
        pull = self.pulls[number]
        head_repo = self.repository_json(pull["head_repo"])
        return {name: pull[name] for name in ("title", "body", "state", "created_at", "updated_at")} | {
            "draft": pull.get("draft", False),
            "requested_reviewers": [user(login) for login in pull.get("requested", ())],
            "number": number,
            "merged_at": pull.get("merged_at"),
            "user": user(pull["author"]),
            "html_url": f"https://github.invalid/{self.full_name}/pull/{number}",
            "mergeable": None,  # until GitHub has tried the merge, which Galley never waits for
            "head": {"ref": pull["branch"], "sha": pull["head"], "repo": head_repo},
            "base": {
                "ref": pull["base"],
                "sha": pull["base_sha"],
                "repo": self.repository_json(self.full_name),
            },
        }

    def announce(self, event, action, number, **more):
        payload = {"action": action, "repository": self.repository_json(self.full_name)}
        payload |= {"pull_request": self.pull_json(number), **more}
        self.deliveries.append((event, str(uuid.uuid4()), payload))

    def touch(self, number, event, action):
        self.pulls[number]["updated_at"] = self.now()
        self.announce(event, action, number)

    def _take_head(self, number):
        pull = self.pulls[number]
        refspec = f"+refs/heads/{pull['branch']}:refs/pull/{number}/head"
        self.repo.git("fetch", "--quiet", self.repos[pull["head_repo"]].path, refspec)
        pull["head"] = self.repo.head(number)

    def add_pull(self, author, head_repo, branch, base, title, body):
        number = next(self.repo._numbers)
        self.pulls[number] = {
            "author": author,
            "head_repo": head_repo,
            "branch": branch,
            "title": title,
            "body": body,
            "base": base,
            "base_sha": self.repo.git("rev-parse", base),
            "state": "open",
            "created_at": self.now(),
        }
        self._take_head(number)
        self.touch(number, "pull_request", "opened")
        return number

    def branch_moved(self, full_name, branch):
        for number, pull in self.pulls.items():
            if (pull["head_repo"], pull["branch"], pull["state"]) == (full_name, branch, "open"):
                self._take_head(number)
                self.touch(number, "pull_request", "synchronize")

    def hunks(self, number, commit, path, side):
        """The ranges of a file's lines that can be commented on."""
        key = (number, self.pulls[number]["base"], commit, path, side)
        if key not in self._hunks:
            self._hunks[key] = self._read_hunks(f"{key[1]}...{commit}", path, side)
        return self._hunks[key]

    def _read_hunks(self, span, path, side):
        changes = iter(self.repo.git("diff", "-M", "--name-status", "-z", span).split("\0")[:-1])
        named = ([next(changes) for _ in range(2 if status[0] == "R" else 1)] for status in changes)
        paths = next((each for each in named if each[-1] == path), None)
        found = _HUNK.findall(self.repo.git("diff", "-M", span, "--", *paths)) if paths else []
        sides = (each[:2] if side == "LEFT" else each[2:] for each in found)
        return [range(int(start), int(start) + int(length or 1)) for start, length in sides]

    def add_review_comment(self, number, login, body, **place):
        identity = next(self.ids)
        comment = {"id": identity, "node_id": f"PRRC_{identity}", "pr": number, "user": user(login)}
        comment |= {"body": body, "created_at": self.now(), "updated_at": self.now(), **place}
        comment["html_url"] = f"https://github.invalid/{self.full_name}/pull/{number}#discussion_r{identity}"
        self.review_comments.append(comment)
        self.touch(number, "pull_request_review_comment", "created")
        return comment

    def place(self, commit, path, line, start_line=None, side="RIGHT"):
        return {
            "path": path,
            "side": side,
            "commit_id": commit,
            "original_commit_id": commit,
            "line": line,
            "original_line": line,
            "start_line": start_line,
            "original_start_line": start_line,
        }

    def review_comment(self, identity):
        found = next((each for each in self.review_comments if each["id"] == identity), None)
        if found is None:
            raise Refused(404, "Not Found")
        return found

    # What people do.

    def open_pull(self, files, author="mei", title="Edit pages", body=None, base=None, from_fork=True):
        head_repo, base = self.fork(author) if from_fork else self.full_name, base or self.repo.branch
        branch = f"topic/{next(self.ids)}"
        self.repos[head_repo].commit(f"refs/heads/{branch}", files, [self.repo.git("rev-parse", base)])
        return self.add_pull(author, head_repo, branch, base, title, body)

    def push(self, number, files, force=False):
        pull = self.pulls[number]
        parents = [f"{pull['head']}^"] if force else None
        self.repos[pull["head_repo"]].commit(f"refs/heads/{pull['branch']}", files, parents)
        self.branch_moved(pull["head_repo"], pull["branch"])
        return pull["head"]

    def edit_pull(self, number, **fields):
        self.pulls[number].update(fields)
        action = {"closed": "closed", "open": "reopened"}.get(fields.get("state"), "edited")
        self.touch(number, "pull_request", action)

    def squash_and_merge(self, number):
        pull = self.pulls[number]
        paths = self.repo.git("diff", "--name-only", f"{pull['base']}...{pull['head']}").splitlines()
        self.repo.commit(f"refs/heads/{pull['base']}", {path: self.file(number, path) for path in paths})
        self.edit_pull(number, state="closed", merged_at=self.now())

    def say(self, number, login, body):
        comment = {"id": next(self.ids), "pr": number, "user": user(login), "body": body}
        comment["created_at"] = self.now()
        comment["performed_via_github_app"] = {"id": APP_ID} if login == BOT else None
        self.issue_comments.append(comment)
        return comment

    def converse(self, number, login, body):
        """A comment in the conversation tab. Its event names an issue, and no pull request."""
        comment = self.say(number, login, body)
        self.pulls[number]["updated_at"] = self.now()
        issue = {"number": number, "pull_request": {"html_url": self.pull_json(number)["html_url"]}}
        payload = {"action": "created", "repository": self.repository_json(self.full_name)}
        self.deliveries.append(
            ("issue_comment", str(uuid.uuid4()), payload | {"issue": issue, "comment": comment})
        )
        return comment

    def submit_review(self, number, login, state, body=""):
        review = {"id": next(self.ids), "pr": number, "user": user(login), "state": state, "body": body}
        review |= {"commit_id": self.pulls[number]["head"], "submitted_at": self.now()}
        review["author_association"] = "CONTRIBUTOR"  # also of a member whose membership is private
        self.reviews.append(review)
        self.touch(number, "pull_request_review", "submitted")
        return review

    def comment_on_line(self, number, login, body, path, line, **more):
        place = self.place(self.pulls[number]["head"], path, line, **more)
        return self.add_review_comment(number, login, body, **place)

    def reply(self, identity, login, body):
        first = self.review_comment(identity)
        place = self.place(*(first[name] for name in ("commit_id", "path", "line", "start_line", "side")))
        return self.add_review_comment(first["pr"], login, body, in_reply_to_id=identity, **place)

    def edit_comment(self, identity, body):
        comment = self.review_comment(identity)
        comment.update(body=body, updated_at=self.now())
        self.announce("pull_request_review_comment", "edited", comment["pr"])
        return comment

    def delete_comment(self, identity):
        """The first reply then heads the thread."""
        comment = self.review_comment(identity)
        self.review_comments.remove(comment)
        replies = [each for each in self.review_comments if each.get("in_reply_to_id") == identity]
        for each in replies:
            each["in_reply_to_id"] = replies[0]["id"]
        if replies:
            del replies[0]["in_reply_to_id"]
        self.announce("pull_request_review_comment", "deleted", comment["pr"])

    def resolve(self, identity, resolved=True):
        (self.resolved.add if resolved else self.resolved.discard)(identity)
        action = "resolved" if resolved else "unresolved"
        self.announce("pull_request_review_thread", action, self.review_comment(identity)["pr"])

    def commit_suggestion(self, identity):
        """The button on GitHub's page: the block's lines replace those commented on."""
        comment = self.review_comment(identity)
        block = re.search(r"^(`{3,})suggestion\n(.*?)^\1$", comment["body"], re.MULTILINE | re.DOTALL)[2]
        lines = self.file(comment["pr"], comment["path"]).decode().splitlines(keepends=True)
        lines[(comment["start_line"] or comment["line"]) - 1 : comment["line"]] = [block]
        return self.push(comment["pr"], {comment["path"]: "".join(lines)})

    # What they see.

    def file(self, number, path):
        command = ["git", "-C", self.repo.path, "show", f"refs/pull/{number}/head:{path}"]
        return subprocess.run(command, capture_output=True, check=True).stdout

    def timeline(self, number):
        return [each for each in self.issue_comments if each["pr"] == number]

    def line_comments(self, number):
        return [each for each in self.review_comments if each["pr"] == number]

    def reviews_of(self, number):
        return [each for each in self.reviews if each["pr"] == number]

    def runs(self, commit):
        return [each for each in self.check_runs if each["head_sha"] == commit]
