"""A pull request's number in, pages and findings out, through a real server."""

import subprocess
from concurrent.futures import ThreadPoolExecutor

import lxml.html
import pytest

from tests.support.repos import PIXEL, SMALL_SITE
from tests.support.server import eventually

SHAPES = "docs/guides/shapes_cn.rst"
TWICE = "docs/api/paddle/twice_cn.rst"


def changes(preview):
    assert preview["status"] == "ready", preview["error"]
    return {page["path"]: page["change"] for page in preview["pages"]}


def body(server, url):
    response = server.http.get(url)
    assert response.status_code == 200
    return lxml.html.fromstring(response.text).find(".//main")


def test_added_edited_renamed_and_deleted_pages_are_listed_and_served(server, docs):
    number = docs.pull(
        {
            "docs/guides/新 页面.md": "# 新页面\n\n内容。\n",
            SHAPES: SMALL_SITE[SHAPES] + "\n补充一句。\n",
            "docs/guides/start_cn.md": None,
            "docs/guides/begin_cn.md": SMALL_SITE["docs/guides/start_cn.md"],
            "docs/index_en.rst": None,
            "README.md": "Not a page.\n",
        }
    )
    preview = server.preview(f"#{number}")
    assert changes(preview) == {
        "docs/guides/新 页面.md": "added",
        SHAPES: "modified",
        "docs/guides/begin_cn.md": "renamed",
        "docs/index_en.rst": "deleted",
        "docs/guides/index_cn.rst": "affected",  # its toctree still names the renamed page
    }
    assert (preview["head"], preview["pr"]) == (docs.head(number), number)
    pages = {page["path"]: page for page in preview["pages"]}
    assert "内容。" in body(server, pages["docs/guides/新 页面.md"]["url"]).text_content()
    assert "A shape is a list." in body(server, pages[SHAPES]["counterpart_url"]).text_content()
    assert pages["docs/guides/begin_cn.md"]["counterpart_url"] is None
    assert server.http.get(pages["docs/index_en.rst"]["url"]).status_code == 410
    for path in pages:
        for view in ("languages", "versions", "changes", "source"):
            sheet = body(server, f"{preview['url']}?path={path}&view={view}")
            assert sheet.find_class("doc"), (path, view)


def test_an_api_page_gets_its_example_and_its_english_from_the_package(server, docs):
    preview = server.preview(docs.pull({TWICE: SMALL_SITE[TWICE] + "\n另见 :ref:`gone` 。\n"}))
    [page] = preview["pages"]
    assert page["counterpart_url"] == preview["site_url"] + "en/api/paddle/twice_en.html"
    assert "paddle.twice(21)" in body(server, page["url"]).text_content()
    assert "Doubles its input." in body(server, page["counterpart_url"]).text_content()
    [error] = [each for each in preview["findings"] if each["severity"] == "error"]
    assert (error["line"], error["new"]) == (SMALL_SITE[TWICE].count("\n") + 2, True)


def test_findings_that_the_base_has_too_are_not_new(server, docs):
    docs.commit("refs/heads/old-faults", {"docs/f.rst": "页\n==\n\n:ref:`old`\n"}, parents=["develop"])
    number = docs.pull({"docs/f.rst": "页\n==\n\n:ref:`fresh`\n\n:ref:`old`\n"}, onto="old-faults")
    errors = [each for each in server.preview(number)["findings"] if each["severity"] == "error"]
    assert [(each["line"], each["new"]) for each in errors] == [(4, True), (6, False)]


def test_pages_whose_output_changes_from_outside_are_affected(server, docs):
    retitled = server.preview(docs.pull({SHAPES: SMALL_SITE[SHAPES].replace("形状规则", "形状约定")}))
    assert changes(retitled) == {SHAPES: "modified", TWICE: "affected"}
    repainted = server.preview(docs.pull({"docs/guides/dot.png": PIXEL + b"new"}))
    assert changes(repainted) == {SHAPES: "affected"}
    [source] = body(server, repainted["pages"][0]["url"]).xpath(".//img/@src")
    assert server.http.get(source).content == PIXEL + b"new"


def test_a_force_push_adds_a_revision_and_outdates_the_old_one(server, docs):
    number = docs.pull({"docs/v.rst": "版本\n====\n\n第一次。\n"})
    first = server.preview(number)
    docs.push(number, {"docs/v.rst": "版本\n====\n\n改写之后。\n"}, parents=["develop"])
    second = server.preview(number)
    assert (second["id"], second["head"]) == (first["id"], docs.head(number))
    newest = server.http.get(second["pages"][0]["url"]).text
    assert "改写之后" in newest and second["head"][:7] in newest and "data-newer" not in newest
    old = server.http.get(
        f"/paddle/preview-pr-{number}-{first['head'][:12]}/documentation/docs/zh/v.html"
    ).text
    assert "第一次" in old and "data-newer" in old
    between = body(server, f"{second['url']}?view=changes&against={first['head'][:12]}")
    assert "第一次" in "".join(between.xpath(".//del//text()"))


def test_one_bad_page_never_fails_the_others(server, docs):
    files = {"docs/bad.rst": "中文".encode("gbk"), "docs/bad.ipynb.ipynb": "{", "docs/good.rst": "好\n==\n"}
    preview = server.preview(docs.pull(files))
    assert changes(preview).keys() == files.keys()
    messages = {each["path"]: each["message"] for each in preview["findings"] if each["severity"] == "error"}
    assert "not UTF-8" in messages["docs/bad.rst"]
    assert "not a valid notebook" in messages["docs/bad.ipynb.ipynb"]
    texts = [body(server, page["url"]).text_content() for page in preview["pages"]]
    assert "UTF-8" in texts[1] and texts[2].strip() == "好"


def test_a_change_of_several_batches_ends_ready_with_every_page_checked(server, docs):
    files = {f"docs/many/p{n}.rst": f"页\n==\n\n:ref:`gone{n}`\n" for n in range(12)}
    preview = server.preview(docs.pull(files))
    assert {each["path"] for each in preview["findings"] if each["severity"] == "error"} == files.keys()


def test_a_change_of_too_many_files_is_refused(server, docs):
    preview = server.preview(docs.pull({f"docs/flood/{n}.txt": "" for n in range(5001)}))
    assert (preview["status"], preview["error"]["code"]) == ("failed", "too-many-files")


def test_an_unknown_pull_request_fails_with_its_cause_on_every_page(server):
    preview = server.preview(987654)
    assert (preview["status"], preview["error"]["code"]) == ("failed", "unknown-pr")
    for url in (preview["url"], preview["site_url"] + "zh/index_cn.html"):
        assert "no pull request #987654" in body(server, url).text_content()


@pytest.mark.parametrize(
    ("content", "status", "code"),
    [
        ('{"pr": "soon"}', 400, "bad-pr"),
        ('{"pr": true}', 400, "bad-request"),
        ("{", 400, "bad-request"),
        ('{"pr": 1, "commit": "--all"}', 400, "bad-commit"),
        ('{"pr": 1, "project": "no\\u0000ne"}', 404, "unknown-project"),
    ],
)
def test_a_bad_request_gets_a_code_and_a_message(server, content, status, code):
    response = server.http.post("/api/v1/previews", content=content)
    assert (response.status_code, response.json()["code"]) == (status, code)
    assert response.json()["message"]


def test_twenty_submissions_at_once_make_one_preview(server, docs):
    number = docs.pull({"docs/rush.rst": "同时\n====\n"})
    with ThreadPoolExecutor(20) as pool:
        previews = list(pool.map(server.preview, [number] * 20))
    assert {(each["id"], each["status"], len(each["pages"])) for each in previews} == {
        (previews[0]["id"], "ready", 1)
    }


@pytest.mark.parametrize("query", ["", "?only=new"])
def test_the_fixes_come_as_a_patch_that_git_applies(server, docs, tmp_path, query):
    page = tmp_path / "docs" / "中文 页.rst"
    page.parent.mkdir()
    page.write_bytes("标题\r\n====\r\n\r\n读取CSV文件。".encode())
    preview = server.preview(docs.pull({"docs/中文 页.rst": page.read_bytes()}))
    patch = server.http.get(f"{preview['url']}fixes.patch{query}").content
    subprocess.run(["git", "apply", "--whitespace=nowarn"], input=patch, cwd=tmp_path, check=True)
    assert page.read_bytes().decode() == "标题\r\n====\r\n\r\n读取 CSV 文件。\r\n"


def test_the_example_project_needs_no_network_and_reads_its_code_pr(server):
    blend = server.preview(1, project="example")
    assert blend["code_pr"] == 7
    assert "Mix two grids" in body(server, blend["pages"][1]["counterpart_url"]).text_content()
    assert any(each["rule"] == "drift-signature" and "clip" in each["message"] for each in blend["findings"])
    assert "affected" in changes(server.preview(2, project="example")).values()
    assert {"renamed", "deleted", "added"} <= set(changes(server.preview(3, project="example")).values())


def test_a_typed_code_pr_that_cannot_be_read_falls_back_and_says_so(server, docs):
    preview = server.preview(docs.pull({TWICE: SMALL_SITE[TWICE] + "\n完。\n"}), code_pr="#１２")
    eventually(lambda: "data-sheet-waiting" not in server.http.get(preview["url"]).text)
    workspace = server.http.get(preview["url"]).text
    assert preview["code_pr"] == 12
    assert "The code PR could not be read" in workspace and "Doubles its input." in workspace
