"""What a draft's history keeps, and what is not stored at all."""

from datetime import timedelta
from io import BytesIO

import pytest
from django.utils import timezone

from tests.support.repos import PIXEL
from webapp.drafts import editing, sharing, starting, updating, versions
from webapp.drafts.models import BlobUse, content
from webapp.drafts.sweeping import sweep_blobs
from webapp.failures import Refusal
from webapp.previews.models import Blob

PAGE, PICTURE = "docs/guides/new_cn.md", "docs/guides/new.png"


@pytest.fixture
def draft(world):
    return starting.new_draft(world.project, None)


def history(draft):
    states = draft.versions.order_by("number")
    return [content(each.files[PAGE].blob).decode() for each in states if PAGE in each.files]


def stored():
    return set(Blob.objects.values_list("pk", flat=True))


def sweep():
    BlobUse.objects.update(at=timezone.now() - timedelta(days=1))
    sweep_blobs.function(0)


@pytest.mark.parametrize(
    ("saves", "kept"),
    [
        (["甲", "甲乙", "丙甲乙丁"], ["丙甲乙丁"]),
        (["我的段落。", "粘贴进来的更长的一段。"], ["我的段落。", "粘贴进来的更长的一段。"]),
        (["一二三", "一二", "一", "一四", "一四五"], ["一二三", "一四五"]),
        (["一", "丁退"], ["一", "丁退"]),  # the bytes of the first are all among the second's
    ],
)
def test_typing_shares_an_entry_only_where_that_loses_no_text(draft, saves, kept):
    for text in saves:
        editing.save_text(draft, PAGE, text, draft.version, typing=True)
    assert history(draft) == kept


def test_text_that_is_set_aside_is_in_the_history_only(draft, client):
    editing.save_text(draft, PAGE, "他们的", draft.version)
    client.post(f"/api/v1/drafts/{draft.pk}/history", {"path": PAGE, "source": "我的"}, "application/json")
    assert history(draft) == ["他们的", "我的", "他们的"]


def test_replaced_pictures_count_and_a_refused_request_stores_nothing(draft, client, monkeypatch):
    monkeypatch.setattr(versions, "MOST_BYTES", 3 * len(PIXEL) + 10)
    address, before = f"/api/v1/drafts/{draft.pk}", stored()

    def upload(number):
        form = {"file": BytesIO(PIXEL + bytes([number]))}
        return client.post(f"{address}/pictures?path={PICTURE}&replace=true", form).status_code

    assert [upload(number) for number in range(5)] == [200, 200, 200, 413, 413]
    with pytest.raises(Refusal):  # `draft` is as it was read before those
        editing.save_text(draft, PAGE, "过时的", draft.version)
    too_long = {"path": PAGE, "source": "字" * versions.MOST_BYTES, "version": 4}
    assert client.put(f"{address}/files", too_long, "application/json").status_code == 413
    sweep()
    assert len(stored() - before) == 3 == BlobUse.objects.count()

    client.delete(f"{address}/history")
    assert upload(5) == 200
    sweep()
    assert len(stored() - before) == 2
    sharing.discard(draft)
    sweep()
    assert stored() == before


def test_a_full_quota_refuses_a_save_whole_and_sweeping_makes_room_again(draft, client, settings):
    settings.CLIENT_QUOTA_BYTES = 100_000

    def save(text):
        draft.refresh_from_db()
        body = {"path": PAGE, "source": text, "version": draft.version, "typing": True}
        return client.put(f"/api/v1/drafts/{draft.pk}/files", body, "application/json")

    texts = ["a" * 40_000 + "b" * number for number in range(3)]
    answers = [save(text) for text in texts]
    assert [each.status_code for each in answers] == [200, 200, 413]
    assert (answers[2].json()["code"], history(draft), draft.version) == ("over-quota", [texts[1]], 3)
    sweep()
    assert save(texts[2]).status_code == 200


def test_either_spelling_of_an_accent_names_the_same_file(world):
    composed, decomposed = "docs/caf\u00e9.md", "docs/cafe\u0301.md"
    draft = starting.new_draft(world.project, None, world.docs.pull({decomposed: "原文。\n"}))
    editing.save_text(draft, composed, "我的。\n", draft.version)
    editing.save_text(draft, "docs/ne\u0301.md", "新的。\n", draft.version)
    assert list(draft.files) == [decomposed, "docs/n\u00e9.md"]


def test_a_conflict_lasts_as_long_as_its_markers(world):
    about_git, moved = "docs/guides/git_cn.md", "docs/guides/moved_cn.md"
    shown = "<<<<<<< HEAD\n甲\n=======\n乙\n>>>>>>> main\n"
    pr = world.docs.pull({PAGE: "原文。\n", about_git: shown})
    draft = starting.new_draft(world.project, None, pr)
    editing.save_text(draft, PAGE, "我的\n=======\n", draft.version)
    editing.save_text(draft, about_git, shown + "丙\n", draft.version)
    world.docs.push(pr, {PAGE: "他们的。\n"})
    updating.update(draft)
    marked, conflicted = history(draft)[-1], draft.version
    assert marked == "<<<<<<<< draft\n我的\n=======\n========\n他们的。\n>>>>>>>> base\n"

    editing.save_text(draft, PAGE, marked + "别的。\n", draft.version)
    editing.rename(draft, PAGE, moved)
    assert draft.conflicts == {moved: "lines"}
    editing.save_text(draft, moved, "合并。\n", draft.version)
    assert draft.conflicts == {}
    versions.restore(draft, conflicted)
    draft.refresh_from_db()
    assert draft.conflicts == {PAGE: "lines"}
