"""A pull request's own findings are new in a draft on it, as they are in its preview."""

import pytest

from webapp.drafts import editing, starting

PAGE, MOVED = "docs/guides/old_cn.rst", "docs/guides/moved_cn.rst"
OLD = "标题\n====\n\n" + "".join(f"第 {number} 段。\n\n" for number in range(9)) + "原有的Tensor问题。\n"
ADDED = "\n新增的Layer问题，见 :ref:`nowhere`。\n"


@pytest.fixture
def ask(world, client):
    world.docs.commit("refs/heads/develop", {PAGE: OLD})

    def answer(draft, route, **body):
        address = f"/api/v1/drafts/{draft.pk}/{route}"
        return (client.post(address, body, "application/json") if body else client.get(address)).json()

    return answer


def new_lines(answer):
    return sorted({each["line"] for each in answer["findings"] if each["new"]})


@pytest.mark.parametrize(("path", "previewed"), [(PAGE, True), (MOVED, False)])
def test_the_editor_finish_and_fix_all_measure_from_where_the_pull_request_began(world, ask, path, previewed):
    pr = world.docs.pull({PAGE: None} | {path: OLD + ADDED})
    if previewed:
        world.look(pr)
    draft = starting.new_draft(world.project, None, pr)
    text = (OLD + ADDED).replace("第 0 段", "草稿的API段落")
    editing.save_text(draft, path, text, draft.version)

    shown = ask(draft, "render", path=path, source=text)
    assert (new_lines(shown), {each["line"] for each in shown["findings"]}) == ([4, 24], {4, 22, 24})
    left = [each for each in ask(draft, "summary")["findings"] if each["new"] and each["line"] > 1]
    assert left == [each for each in shown["findings"] if each["new"]]
    fixed = text.replace("的API段", "的 API 段").replace("的Layer问", "的 Layer 问")
    assert ask(draft, "fix", path=path, source=text)["source"] == fixed
    everything = ask(draft, "fix", path=path, source=text, older_too=True)["source"]
    assert everything == fixed.replace("的Tensor问", "的 Tensor 问")


def test_fix_all_on_a_branch_leaves_the_older_findings_too(world, ask):
    draft = starting.new_draft(world.project, None)
    assert ask(draft, "fix", path=PAGE, source=OLD + ADDED)["source"] == OLD + ADDED.replace(
        "Layer", " Layer "
    )


def test_fix_all_also_fixes_what_a_fix_uncovers(world, ask):
    draft = starting.new_draft(world.project, None)
    answer = ask(draft, "fix", path="docs/guides/new_cn.md", source="# 标题\n\n##小节Layer说明\n")
    assert answer["source"] == "# 标题\n\n## 小节 Layer 说明\n"
