"""Events between processes, and on their way to open pages."""

import os
from contextlib import ExitStack, closing

import httpx
import pytest

from tests.support.accounts import bearer
from tests.support.services import Redis
from webapp.jobs.event_channels import PipeChannel, RedisChannel

PATH = "docs/guides/events_cn.rst"
MORE_THAN_THE_WEB_SERVERS_THREADS = 40


@pytest.fixture(params=["embedded", "redis"])
def channel(request, tmp_path):
    if request.param == "embedded":
        yield lambda: PipeChannel(tmp_path)
    else:
        with Redis() as redis:
            yield lambda: RedisChannel(redis.url)


def test_every_listener_hears_every_topic_in_order(channel):
    with closing(channel().listen()) as one, closing(channel().listen()) as other:
        assert next(one) is None and next(other) is None
        topics = [f"review:{number}" for number in range(300)]
        for topic in topics:
            channel().send(topic)
        for listener in (one, other):
            assert [next(listener) for _ in topics] == topics


def test_the_pipe_of_a_process_that_has_ended_is_removed(tmp_path):
    os.mkfifo(tmp_path / "ended.pipe")
    PipeChannel(tmp_path).send("review:1")
    assert not list(tmp_path.iterdir())


def test_many_readers_hear_of_a_comment_and_a_push_and_hold_no_thread(server, docs):
    preview = server.preview(number := docs.pull({PATH: "事件\n====\n\n正文。\n"}))
    review, build = f"review:{preview['id']}", f"preview:{preview['id']}"
    with ExitStack() as stack:
        http = stack.enter_context(httpx.Client(base_url=server.url, timeout=100, trust_env=False))
        readers = []
        for _ in range(MORE_THAN_THE_WEB_SERVERS_THREADS):
            answer = stack.enter_context(http.stream("GET", "/_events", params={"topic": [review, build]}))
            readers.append(answer.iter_lines())
            assert "event: listening" in readers[-1]
        comment = {"path": PATH, "line": 4, "body": "请看"}
        address = f"/api/v1/previews/{preview['id']}/threads"
        server.http.post(address, json=comment, headers=bearer(server, "listener")).raise_for_status()
        assert all(f"data: {review}" in lines for lines in readers)
        docs.push(number, {PATH: "事件\n====\n\n新的正文。\n"})
        server.preview(number)
        assert all(f"data: {build}" in lines for lines in readers)
    assert "Error handling request" not in server.log and "Socket error" not in server.log


def test_a_script_can_wait_for_the_end_of_a_build_in_one_request(server, docs):
    number = docs.pull({PATH: "等待\n====\n"})
    address = f"/api/v1/previews/{server.http.post('/api/v1/previews', json={'pr': number}).json()['id']}"
    assert server.http.get(address, params={"wait": 60}).json()["status"] == "ready"
    assert server.http.get(address, params={"wait": "soon"}).status_code in (400, 422)
