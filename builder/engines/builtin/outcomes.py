"""What came of giving a child a job, with the ways it can go wrong as failures of the page."""

import errno
import logging
import os
import re
from collections.abc import Callable

from builder.core.errors import Failure
from builder.core.messages import Message
from builder.engines.builtin.protocol import OUTCOME, Outcome
from builder.sandbox.fork_server import Child

logger = logging.getLogger(__name__)
_FULL_DISK = re.compile(rf"[^:]{{0,60}}OSError: \[Errno ({errno.ENOSPC}|{errno.EDQUOT})\]")


def outcome_of(child: Child, job: bytes, answer: Callable[[bytes], bytes]) -> Outcome:
    try:
        outcome = OUTCOME.validate_json(child.run(job, answer))
        if outcome.failure and (full := _FULL_DISK.match(outcome.failure.message.en)):
            raise OSError(int(full[1]), os.strerror(int(full[1])))
        if outcome.failure and not child.has_folder:
            raise ConnectionAbortedError("the job's folder was removed")
        return outcome
    except TimeoutError:
        return Outcome(
            failure=Failure(
                "too-slow",
                Message(
                    "The page was stopped at the limit of {page_seconds} s.",
                    page_seconds=f"{child.page_seconds:g}",
                ),
            )
        )
    except ConnectionError:
        return Outcome(
            failure=Failure(
                "child-died",
                Message(
                    "Sphinx died on this page at each try, though it builds others. Is it nested very deeply?"
                ),
            )
        )
    except (ValueError, RecursionError):  # a question or outcome that JSON cannot carry
        logger.exception("A page's messages could not be read")
        message = Message("The page could not be built; the log has the cause.")
        return Outcome(failure=Failure("page-crashed", message))
