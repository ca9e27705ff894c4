"""Any name that git can hold works as a page, a folder, a picture and a download."""

import subprocess
from unicodedata import normalize
from urllib.parse import quote, unquote, urljoin

import lxml.html
import pytest

from tests.support.repos import PIXEL, Link, Repo
from tests.webapp.test_build_command import build

NAMES = ["甲\u3000乙", "a\xa0b", "cafe\u0301", "c# d?", "50%25+e f"]


def files_named(name):
    """Sphinx itself follows no Markdown link with an escaped sign, nor `:download:` with a wide space."""
    folder, url = f"docs/{name}", quote(name)
    rst = f"页面\n====\n\n.. image:: pic#?.png\n\n`下载 <{url}.txt>`_\n"
    neighbour = f'<a href="{url}_cn.html">邻页</a>' if name.isascii() else f"[邻页]({url}_cn.rst)"
    return {
        f"{folder}/{name}_cn.rst": rst,
        f"{folder}/md_cn.md": f'# 页面\n\n<img src="{url}.png">\n\n{neighbour}\n',
        f"{folder}/{name}.txt": name,
        f"{folder}/{name}.png": PIXEL,
        f"{folder}/pic#?.png": PIXEL,
    }


FILES = {path: content for name in NAMES for path, content in files_named(name).items()}
FILES["docs/names_cn.rst"] = ":orphan:\n\n名字\n====\n\n.. toctree::\n\n" + "".join(
    normalize("NFC", f"   {name}/{page}_cn\n") for name in NAMES for page in (name, "md")
)


def body_links(html):
    main = lxml.html.fromstring(html).find(".//main")
    assert not main.find_class("missing-picture")
    return [link for _, _, link, _ in main.iterlinks() if not link.startswith("#")]


@pytest.fixture(scope="module")
def preview(server, docs):
    return server.preview(docs.pull(FILES))


def test_no_name_gives_a_false_finding(preview):
    assert [(each["path"], each["message"]) for each in preview["findings"]] == []


@pytest.mark.parametrize("name", NAMES)
def test_a_page_opens_in_the_site_and_the_workspace_with_all_that_it_links_to(server, preview, name):
    pages = [each for each in preview["pages"] if each["path"].startswith(f"docs/{name}/")]
    assert len(pages) == 2
    for page in pages:
        response = server.http.get(page["url"])
        assert response.status_code == 200
        links = body_links(response.text)
        assert [server.http.get(urljoin(page["url"], link)).status_code for link in links] == [200, 200], (
            links
        )
        assert "页面</h1>" in server.http.get(preview["url"], params={"path": page["path"]}).text
    typed = quote(normalize("NFC", f"zh/{name}/{name}"))
    assert server.http.get(f"{preview['site_url']}{typed}_cn.html").status_code == 200
    assert server.http.get(f"{preview['site_url']}{typed}.txt").text == name
    assert server.render("页面\n====\n", path=f"docs/{name}/{name}_cn.rst")["findings"] == []


def test_a_static_build_has_every_file_that_its_pages_link_to(tmp_path):
    repo, out = Repo(tmp_path / "docs.git"), tmp_path / "out"
    assert build(repo, str(repo.pull(FILES)), out, "none").returncode == 0
    for name in NAMES:
        for stem in (name, "md"):
            page = out / "documentation/docs/zh" / name / f"{stem}_cn.html"
            assert [(page.parent / unquote(link)).exists() for link in body_links(page.read_text())] == [
                True
            ] * 2


def test_the_patch_for_a_symlinked_page_applies_to_the_file_behind_it(server, docs, tmp_path):
    files = {"notes/real.md": "# 标题\n\n使用Paddle训练。\n"}
    files |= {f"docs/{name}_cn.md": Link("../notes/real.md") for name in ("one", "two")}
    number = docs.pull(files)
    patch = server.http.get(f"{server.preview(number)['url']}fixes.patch").content
    for arguments in (["init"], ["pull", docs.path, f"refs/pull/{number}/head"], ["apply"]):
        subprocess.run(["git", "-C", tmp_path, *arguments], input=patch, check=True, capture_output=True)
    assert (tmp_path / "docs/one_cn.md").is_symlink()
    assert "使用 Paddle 训练" in (tmp_path / "notes/real.md").read_text()


def test_a_change_behind_a_symlink_lists_the_page_that_shows_it(server, docs):
    base = {"notes/a_cn.md": "# 甲\n", "docs/notes": Link("../notes"), "docs/b_cn.md": Link("notes/a_cn.md")}
    docs.commit("refs/heads/with-links", base, parents=[docs.branch])
    number = docs.pull({"notes/a_cn.md": "# 乙\n"}, onto="with-links")
    pages = {each["path"]: each["change"] for each in server.preview(number)["pages"]}
    assert pages == {"docs/b_cn.md": "modified", "docs/notes/a_cn.md": "modified"}
