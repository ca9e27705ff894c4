"""The steps of the round trip: what each is called, and what to do if it fails."""

from dataclasses import dataclass

from builder.core.messages import Message

PAGE = "docs/zh/galley-doctor.rst"
TEXT = ":orphan:\n\nGalley\n======\n\n这是 galley doctor 创建的测试页面。\n"
LINE = 6


@dataclass(frozen=True)
class RoundTripStep:
    name: Message
    remedy: Message


_CONTENTS = Message(
    "Grant Contents: write on this repository. An App's new permissions wait for its "
    "installation's approval.",
)
_PULL_REQUESTS = Message("Grant Pull requests: write on this repository.")

STEPS = {
    "repository": RoundTripStep(
        Message("repository"),
        Message(
            "Name a spare repository that has a commit, and install the App there or let the token reach it.",
        ),
    ),
    "branch": RoundTripStep(Message("branch"), _CONTENTS),
    "pull": RoundTripStep(Message("pull request"), _PULL_REQUESTS),
    "build": RoundTripStep(
        Message("preview"),
        Message(
            "Check that git reaches GitHub over HTTPS from here, and the checks above.",
        ),
    ),
    "link": RoundTripStep(Message("link comment"), _PULL_REQUESTS),
    "check": RoundTripStep(
        Message("check"),
        Message(
            "Grant the App Checks: write, or the token Commit statuses: write.",
        ),
    ),
    "review": RoundTripStep(Message("review"), _PULL_REQUESTS),
    "reply": RoundTripStep(Message("reply"), _PULL_REQUESTS),
    "resolve": RoundTripStep(Message("resolving"), _CONTENTS),
    "webhook": RoundTripStep(
        Message("webhook"),
        Message(
            "Start the server, and look at the webhook's Recent Deliveries on GitHub. With a "
            "token, add the webhook to this repository too. Without webhooks, Galley polls.",
        ),
    ),
    "tidy": RoundTripStep(
        Message("tidying up"),
        Message("Close the pull request and delete its branch on GitHub."),
    ),
}
