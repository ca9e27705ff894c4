"""The embedded broker."""

import threading

import pytest
from kombu import Connection

from webapp.celery import app
from webapp.jobs import broker


@pytest.fixture
def connect(tmp_path):
    return lambda: Connection(transport=broker.Transport, transport_options={"folder": str(tmp_path)})


def test_a_sender_wakes_the_reader_and_no_message_is_lost(connect, monkeypatch):
    monkeypatch.setattr(broker, "_POLL_MILLISECONDS", 3_600_000)
    taken, received = threading.Semaphore(0), []

    def read():
        with connect() as connection, connection.SimpleQueue("jobs", no_ack=True) as queue:
            for _ in range(200):
                received.append(queue.get().payload)
                taken.release()

    threading.Thread(target=read, daemon=True).start()
    with connect() as connection, connection.SimpleQueue("jobs", no_ack=True) as queue:
        for number in range(200):
            queue.put(number)
            assert taken.acquire(timeout=60)
    assert received == list(range(200))


def test_a_worker_takes_no_more_messages_than_it_has_room_for(connect):
    with connect() as connection, connection.SimpleQueue("jobs") as queue:
        for number in range(5):
            queue.put(number)
        queue.consumer.qos(prefetch_count=2)
        first, _ = queue.get(), queue.get()
        with pytest.raises(queue.Empty):
            queue.get()
        assert queue.qsize() == 3 and app.conf.worker_prefetch_multiplier > 0
        first.ack()
        assert queue.get().payload == 2
