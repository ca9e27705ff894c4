"""The steps of the round trip: what each is called, and what to do if it fails."""

from dataclasses import dataclass

from builder.core.messages import Message

PAGE = "docs/zh/galley-doctor.rst"
TEXT = ":orphan:\n\nGalley\n======\n\n这是 galley doctor 创建的测试页面。\n"
LINE = 6


@dataclass(frozen=True)
class Step:
    name: Message
    remedy: Message


_CONTENTS = Message(
    "Grant Contents: write on this repository. An App's new permissions wait for its "
    "installation's approval.",
)
_PULL_REQUESTS = Message("Grant Pull requests: write on this repository.")

STEPS = {
    "repository": Step(
        Message("repository"),
        Message(
            "Name a spare repository that has a commit, and install the App there or let the token reach it.",
        ),
    ),
    "branch": Step(Message("branch"), _CONTENTS),
    "pull": Step(Message("pull request"), _PULL_REQUESTS),
    "build": Step(
        Message("preview"),
        Message(
            "Check that git reaches GitHub over HTTPS from here, and the checks above.",
        ),
    ),
    "link": Step(Message("link comment"), _PULL_REQUESTS),
    "check": Step(
        Message("check"),
        Message(
            "Grant the App Checks: write, or the token Commit statuses: write.",
        ),
    ),
    "review": Step(Message("review"), _PULL_REQUESTS),
    "reply": Step(Message("reply"), _PULL_REQUESTS),
    "resolve": Step(Message("resolving"), _CONTENTS),
    "webhook": Step(
        Message("webhook"),
        Message(
            "Start the server, and look at the webhook's Recent Deliveries on GitHub. With a "
            "token, add the webhook to this repository too. Without webhooks, Galley polls.",
        ),
    ),
    "tidy": Step(
        Message("tidying up"),
        Message("Close the pull request and delete its branch on GitHub."),
    ),
}
