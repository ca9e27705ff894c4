"""One call to the double, and what its caller may do."""

from dataclasses import dataclass

from tests.support.github.world import OWNER, Actor, Refused, World

LONGEST_BODY = 65_536
RESTRICTED = (
    f"Although you appear to have the correct authorization credentials, the `{OWNER}` organization has "
    "enabled OAuth App access restrictions, meaning that data access to third-parties is limited."
)


@dataclass
class Call:
    world: World
    actor: Actor
    parameters: dict  # of the path and the query
    body: dict

    def __getitem__(self, name):
        return self.parameters[name]

    @property
    def full_name(self):
        return f"{self['owner']}/{self['repo']}"

    @property
    def repo(self):
        repo = self.world.repos[self.full_name]
        if self.world.clock() < getattr(repo, "ready_at", 0):
            raise Refused(409, "Git Repository is empty.")
        return repo

    @property
    def number(self):
        number = self.parameters.get("pull_number") or self["issue_number"]
        if number not in self.world.pulls:
            raise Refused(404, "Not Found")
        return number

    def is_restricted(self, full_name):
        return (
            self.world.restricts_oauth_apps
            and self.actor.kind == "oauth"
            and full_name == self.world.full_name
        )

    def needs(self, permission):
        """An App's tokens, also those for a user, write only where it is installed."""
        if self.actor.kind in ("installation", "app-user"):
            if self.full_name != self.world.full_name or self.world.permissions.get(permission) != "write":
                raise Refused(403, "Resource not accessible by integration")
        elif not {"repo", "public_repo"} & set(self.actor.scopes):
            raise Refused(404, "Not Found")

    def pushable(self):
        self.needs("contents")
        if self.actor.kind != "installation" and not self.world.may_push(self.actor.login, self.full_name):
            raise Refused(404, "Not Found")
        return self.repo

    def text(self, of=None):
        text = (self.body if of is None else of).get("body", "")
        if len(text) > LONGEST_BODY:
            raise invalid(f"Body is too long (maximum is {LONGEST_BODY} characters)")
        return text


def invalid(message):
    return Refused(422, "Validation Failed", [{"code": "custom", "message": message}])
