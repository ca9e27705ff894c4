"""Each is sent inside the transaction of its write, with `origin`: where the action came from.

An app that copies reviews elsewhere ignores its own origin, so nothing echoes.
"""

from django.dispatch import Signal

comment_added = Signal()  # `comment`, and `opens_thread`
comment_edited = Signal()  # `comment`
comment_deleted = Signal()  # `comment` and `by`, just before the row goes
thread_resolved = Signal()  # `thread` and `by`, a User or a name
thread_reopened = Signal()  # the same
review_submitted = Signal()  # `review`, whose `comments` are its author's since their last review
review_edited = Signal()  # `review`, which was sent again with another summary
dismissals_changed = Signal()  # `preview_id` alone
