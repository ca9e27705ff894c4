"""Quotas refuse new writes clearly, and delete nothing."""

import os
from datetime import timedelta

import pytest
from django.utils import timezone

from builder.core.errors import InputError
from builder.core.limits import MEGABYTE
from tests.support.projects import install_built_in_projects
from webapp.accounts.models import User
from webapp.jobs.clients import working_for
from webapp.previews.models import Blob, Paste
from webapp.quotas.ledger import stored_bytes
from webapp.quotas.models import Charge


@pytest.fixture
def share(db, client):
    install_built_in_projects()

    def shared(address, size=100_000):
        body = {"source": "x" * size}
        return client.post("/api/v1/pastes", body, content_type="application/json", REMOTE_ADDR=address)

    return shared


def test_one_address_runs_out_for_a_day_and_the_others_do_not(share, settings):
    settings.CLIENT_QUOTA_BYTES = 250_000
    assert [share("127.0.0.2").status_code for _ in range(3)] == [201, 201, 413]
    refusal = share("127.0.0.2").json()
    assert refusal["code"] == "over-quota" and "in a day" in refusal["message"]
    assert Paste.objects.count() == 2
    assert share("127.0.0.3").status_code == 201
    Charge.objects.update(at=timezone.now() - timedelta(hours=25))
    assert share("127.0.0.2").status_code == 201
    assert not Charge.objects.filter(client__contains="127.0.0").exists()


def test_visitors_cannot_use_up_the_instance_for_those_with_accounts(share, settings, client):
    settings.INSTANCE_QUOTA_BYTES = 320_000
    assert [share(f"127.0.0.{n}").status_code for n in (2, 3, 4)] == [201, 201, 413]
    client.force_login(User.objects.create_user("writer"))
    client.cookies["csrftoken"] = client.defaults["HTTP_X_CSRFTOKEN"] = "a" * 32
    assert share("127.0.0.4").status_code == 201
    assert "GALLEY_INSTANCE_QUOTA_MB" in share("127.0.0.4").json()["message"]
    assert Paste.objects.count() == 3


def test_pictures_leave_room_for_text_and_count_once_and_only_while_they_are_kept(db, settings):
    settings.CLIENT_QUOTA_BYTES = 10 * MEGABYTE
    picture = os.urandom(5 * MEGABYTE)
    with working_for(lambda: "account 1"):
        first = Blob.keep(picture)
        assert Blob.keep(picture) == first
        with pytest.raises(InputError, match="10 MB in a day"):
            Blob.keep(os.urandom(9 * MEGABYTE // 2))
        text = Blob.keep(b"text")
        assert set(Blob.objects.values_list("pk", flat=True)) == {first, text}
        Blob.objects.filter(pk=first).delete()
        assert stored_bytes() < MEGABYTE
        assert Blob.keep(os.urandom(9 * MEGABYTE // 2))


def test_what_galley_stores_by_itself_is_counted_but_not_refused(db, settings):
    settings.INSTANCE_QUOTA_BYTES = 1
    Blob.keep(b"the text that a comment from GitHub was made on")
    assert stored_bytes() > 1
