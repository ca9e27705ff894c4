"""A trusted project on a real server, from the command to the themed page."""

import socket
import sys
from urllib.parse import urljoin, urlsplit

import lxml.html

from tests.support.accounts import bearer
from tests.support.repos import Repo
from tests.support.server import eventually
from tests.webapp.trusted.conftest import CONF, EDIT, NEW_CONF, SITE, add_trusted, visit


def main_text(server, url):
    response = visit(server, url)
    assert response.status_code == 200, response.text
    main = lxml.html.fromstring(response.text).xpath("//main | //*[@role='main']")[0]
    return " ".join(main.text_content().split())


def page_url(preview, path="docs/firing.rst"):
    assert preview["status"] == "ready", preview["error"]
    return next(page["url"] for page in preview["pages"] if page["path"] == path)


def test_a_page_is_shown_in_its_theme_on_the_preview_host_alone(server, kiln):
    preview = server.preview(number := kiln.pull(EDIT), project=kiln.slug)
    url = page_url(preview)
    assert preview["notices"] == []
    assert urlsplit(url).netloc == f"{kiln.slug}-preview-pr-{number}.localhost:{server.port}"
    text, page = main_text(server, url), visit(server, url)
    assert "under the motto of the base" in text
    assert "Galley" not in text
    assert "galley-banner" in page.text
    assert "alabaster.css" in page.text
    assert "set-cookie" not in page.headers
    assert visit(server, url, **{"If-None-Match": page.headers["ETag"]}).status_code == 304
    assert "gentl" in visit(server, urljoin(url, "searchindex.js")).text
    script = urljoin(url, "_static/doctools.js")
    assert "javascript" in visit(server, script).headers["Content-Type"]
    assert visit(server, script, **{"Service-Worker": "script"}).status_code == 403
    assert visit(server, urljoin(url, "missing.html")).status_code == 404

    plain = server.http.get(preview["plain_site_url"] + "en/firing.html").text
    assert "the motto of the base" in plain
    assert "alabaster" not in plain
    assert server.http.get(preview["plain_site_url"] + "en/_static/doctools.js").status_code == 404
    origin = {"Origin": f"http://{urlsplit(url).netloc}"}
    assert server.http.post("/api/v1/previews", json={"pr": 1}, headers=origin).status_code == 403


def test_a_commits_code_runs_once_a_reviewer_allows_it_and_for_nothing_else(server, kiln):
    preview = server.preview(number := kiln.pull(EDIT | NEW_CONF), project=kiln.slug)
    [notice] = preview["notices"]
    assert (notice["code"], "docs/conf.py" in notice["message"]) == ("code-not-run", True)
    assert "motto of the base" in main_text(server, page_url(preview))

    def approve(head):
        address, reviewer = (
            f"/api/v1/previews/{preview['id']}/code-approval",
            bearer(server, "rui", "reviewer"),
        )
        return server.http.post(address, json={"head": head}, headers=reviewer)

    assert approve(preview["base"]).json()["code"] == "unknown-commit"
    assert approve(preview["head"]).status_code == 202
    approved = server.settled(preview["id"])
    assert (approved["notices"], approved["code_approved_by"]) == ([], "rui")
    assert "motto of the change" in main_text(server, page_url(approved))
    assert "motto of the change" in main_text(server, page_url(approved, "docs/index.rst"))

    twin = server.preview(kiln.pull(EDIT | NEW_CONF), project=kiln.slug)
    assert "motto of the base" in main_text(server, page_url(twin))
    draft = server.http.post("/api/v1/drafts", json={"project": kiln.slug, "pr": number}).json()
    text = {"path": "docs/firing.rst", "source": "Firing\n======\n\nSee |motto|.\n"}
    drafted = server.http.post(f"/api/v1/drafts/{draft['id']}/render", json=text)
    assert "motto of the base" in drafted.text

    kiln.push(number, {"docs/notes.txt": "More\n"})
    pushed = server.preview(number, project=kiln.slug)
    assert (pushed["code_approved_by"], pushed["notices"][0]["code"]) == (None, "code-not-run")
    assert "motto of the base" in main_text(server, page_url(pushed))


def test_an_approved_commit_may_move_conf_py_and_add_a_language(server, kiln):
    moved = dict.fromkeys(SITE) | {path.replace("docs/", "docs/en/"): text for path, text in SITE.items()}
    chinese = {"docs/zh_CN/conf.py": CONF, "docs/zh_CN/index.rst": "窑\n==\n\n它说 |motto|\n"}
    preview = server.preview(kiln.pull(moved | chinese), project=kiln.slug)
    assert {"code-not-run", "new-language"} <= {each["code"] for each in preview["notices"]}

    address, reviewer = f"/api/v1/previews/{preview['id']}/code-approval", bearer(server, "rui", "reviewer")
    server.http.post(address, json={"head": preview["head"]}, headers=reviewer)
    approved = server.settled(preview["id"])
    assert "它说 the motto" in main_text(server, page_url(approved, "docs/zh_CN/index.rst"))
    assert "Heat it slowly" in main_text(server, page_url(approved, "docs/en/firing.rst"))


def test_a_paste_is_built_with_the_projects_conf(server, kiln):
    server.preview(kiln.pull(EDIT), project=kiln.slug)
    assert "motto of the base" in server.render("Title\n=====\n\nSee |motto|.\n", project=kiln.slug)["html"]


def test_pastes_go_on_while_a_new_base_is_built_and_its_preview_waits(server, tmp_path):
    repo = add_trusted(server, tmp_path)
    server.preview(repo.pull(EDIT), project=repo.slug)
    with socket.create_server(("127.0.0.1", 0)) as gate:
        waiting = f"import socket\ns = socket.socket()\ns.connect_ex({gate.getsockname()}) or s.recv(1)\n"
        repo.commit("refs/heads/main", {"docs/conf.py": NEW_CONF["docs/conf.py"] + waiting})
        preview = server.http.post(
            "/api/v1/previews", json={"pr": repo.pull(EDIT), "project": repo.slug}
        ).json()
        with gate.accept()[0]:
            gate.close()  # so that only this run of conf.py waits
            assert "motto of the base" in server.render("See |motto|.\n", project=repo.slug)["html"]
            assert server.http.get(f"/api/v1/previews/{preview['id']}").json()["status"] == "queued"
    assert "motto of the change" in main_text(server, page_url(server.settled(preview["id"])))


def test_a_failed_set_up_is_mended_on_the_branch_and_a_later_failure_leaves_it_serving(server, tmp_path):
    broken = {"docs/conf.py": CONF + "print('only for admins')\nimport no_such_glaze\n"}
    repo = add_trusted(server, tmp_path, SITE | broken)
    admin = bearer(server, "ada", "admin")
    failed = server.preview(repo.pull(EDIT), project=repo.slug)
    assert failed["status"] == "failed"
    assert "docs/conf.py" in failed["error"]["message"]
    assert "only for admins" not in server.http.get(failed["url"]).text

    repo.commit("refs/heads/main", SITE)
    assert "motto of the base" in main_text(
        server, page_url(server.preview(repo.pull(EDIT), project=repo.slug))
    )

    repo.commit("refs/heads/main", broken)
    later = server.preview(number := repo.pull(EDIT), project=repo.slug)
    assert "motto of the base" in main_text(server, page_url(later))
    assert [each["code"] for each in later["notices"]] == ["base-not-built"]
    eventually(lambda: "only for admins" in server.http.get("/admin/", headers=admin).text)

    server.galley("project", repo.slug, "--repo", repo.path)
    untrusted = page_url(server.preview(number, project=repo.slug))
    assert untrusted.startswith(server.url)
    assert "alabaster" not in visit(server, page_url(later)).text


def test_the_example_shows_a_changed_docstring_with_no_approval(server):
    preview = server.preview(1, project="example-sphinx")
    assert preview["notices"] == []
    assert [each for each in preview["findings"] if each["severity"] == "error"] == []
    assert "cooled to 100 °C" in main_text(server, page_url(preview))
    assert "Thick pots" in main_text(server, page_url(preview, "docs/reference.rst"))


def test_galley_build_runs_the_bases_conf_with_trust(server, tmp_path):
    repo = Repo(tmp_path / "kiln.git", SITE, "main")
    command = ("build", "--repo", repo.path, "--pr", repo.pull(EDIT | NEW_CONF), "--api-source", "none")
    server.galley(*command, "--out", tmp_path / "out", "--trust", "--python", sys.executable)
    assert "motto of the base" in (tmp_path / "out/documentation/docs/en/firing.html").read_text()
    assert "code was not run" in (tmp_path / "out/index.html").read_text()


def test_a_page_that_the_theme_cannot_build_says_why(server, tmp_path):
    conf = (
        "def refuse(app, name, *more):\n    assert name != 'firing', 'No kiln today'\n"
        "def setup(app):\n    app.connect('html-page-context', refuse)\n"
    )
    repo = add_trusted(server, tmp_path, SITE | {"docs/conf.py": CONF + conf})
    [page] = server.preview(repo.pull(EDIT), project=repo.slug)["pages"]
    shown = lxml.html.fromstring(visit(server, page["url"]).text)
    assert "No kiln today" in shown.xpath("string(//*[@data-unthemed])")
    assert "Heat it gently" in shown.xpath("string(//main)")
