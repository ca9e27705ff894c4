"""A project's API source in a worker: downloaded in the background, and kept at its newest release."""

import logging
import threading
import time
from functools import partial

from django.conf import settings
from django.db import connection
from django.dispatch import Signal

from builder.core.errors import GalleyError
from builder.core.messages import Message
from builder.profiles import Profile
from builder.site import ApiSource, open_api_source, prepare_api_source
from webapp.previews import example
from webapp.previews.models import Project

logger = logging.getLogger(__name__)
api_source_changed = Signal()  # with `project_id`
api_source_opened = Signal()  # with `project_id` and `origin`, such as "Pillow 11.0.0"

_SECONDS_BETWEEN_TRIES = 300
_SECONDS_BETWEEN_UPDATES = 6 * 3600
_SECONDS_TO_WAIT = 15  # in all, for a source that this machine has lost
_DOWNLOADING = Message("The package that holds the English text is still being downloaded.")


class ApiKeeper:
    def __init__(self, project: Project, profile: Profile) -> None:
        self._project_id = project.pk
        self._row = Project.objects.filter(pk=project.pk)
        self._spec, self._profile = example.locate(project.api_source), profile
        self._first_try_ended = threading.Event()
        self._wait_until = time.monotonic() + _SECONDS_TO_WAIT
        self._went_without = False
        self._adopt(self._open())

    def _open(self) -> ApiSource | Message:
        try:
            return open_api_source(self._spec, self._profile, settings.CACHE_DIR) or _DOWNLOADING
        except GalleyError as error:
            return error.failure.message

    def _adopt(self, found: ApiSource | Message) -> None:
        self._source = ApiSource(found) if isinstance(found, Message) else found
        self._row.update(api_notice=found.stored() if isinstance(found, Message) else None)
        # A missing source keeps the stored identity: other machines may have it, and their builds are still
        # good.
        if isinstance(found, Message):
            return
        api_source_opened.send(None, project_id=self._project_id, origin=found.origin)
        changed = self._row.exclude(api_identity=found.identity).update(api_identity=found.identity)
        if changed or self._went_without:
            self._went_without = False
            api_source_changed.send(None, project_id=self._project_id)

    @property
    def source(self) -> ApiSource:
        return self._source

    def catch_up(self, identity: str) -> None:
        """Open the API source named by `identity`.

        Another process or machine may have downloaded it first.
        """
        if identity == self._source.identity:
            return
        if identity and self._source.unavailable is _DOWNLOADING:
            self._first_try_ended.wait(max(self._wait_until - time.monotonic(), 0))
        # The download may have ended in another process first.
        if isinstance(found := self._open(), ApiSource):
            self._source = found
        else:
            self._went_without = not self._source.origin

    def keep_up_to_date(self) -> None:
        """Download newer releases at intervals. It runs in a thread of its own, and never returns."""
        while True:
            pause = _SECONDS_BETWEEN_TRIES
            try:
                if self.update():
                    pause = _SECONDS_BETWEEN_UPDATES
            except Exception:
                logger.exception("The API source could not be prepared")
            finally:
                connection.close()
            time.sleep(pause)

    def update(self) -> bool:
        """Download the newest release, and say whether that worked. If not, the present one stays in use."""
        prepare = partial(prepare_api_source, self._spec, self._profile, settings.CACHE_DIR)
        try:
            prepare(summarise=False, fresh_seconds=0)
            self._adopt(self._open())
        except GalleyError as error:
            logger.warning("%s", error)
            if not self._source.origin:
                self._adopt(error.failure.message)
            return False
        finally:
            self._first_try_ended.set()
        prepare()  # only saves time later, so nothing waits for it
        return True
