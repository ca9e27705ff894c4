"""The embedded broker."""

import threading

import pytest
from kombu import Connection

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
