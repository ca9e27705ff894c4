import time

import lxml.html
import pytest

from tests.support.repos import SMALL_SITE, Repo
from tests.support.server import eventually

SVG = '<svg xmlns="http://www.w3.org/2000/svg"><script>alert(1)</script></svg>'


@pytest.fixture(scope="module")
def preview(server, docs):
    page = "# 页面\n\n![](a.svg) [下载](a.html.txt)\n"
    files = {"docs/guides/site_cn.md": page, "docs/guides/a.svg": SVG, "docs/guides/a.html.txt": "<b>"}
    return server.preview(docs.pull(files, message="<b>Bold</b> title"))


def tree(response):
    assert response.status_code == 200
    return lxml.html.fromstring(response.text)


def test_an_unchanged_page_has_its_sidebar_breadcrumbs_banner_and_language_switch(server, preview):
    page = tree(server.http.get(preview["site_url"] + "zh/guides/shapes_cn.html"))
    assert page.xpath("//nav[@class='sidebar']//a[@aria-current]/text()") == ["形状规则"]
    assert page.xpath("//nav[@class='breadcrumbs']/a/text()") == ["首页", "指南", "形状规则"]
    banner = page.find_class("banner")[0].text_content()
    assert all(part in banner for part in (f"#{preview['pr']}", preview["head"][:7], "<b>Bold</b> title"))
    [english] = page.xpath("//a[@data-other-language]/@href")
    assert tree(server.http.get(english)).findtext(".//main//h1") == "Shape rules"


def test_a_title_and_a_file_name_stay_text_in_the_sidebar(server, docs):
    preview = server.preview(docs.pull({'docs/guides/甲"&_cn.rst': "&lt; 1<2\n=========\n"}))
    page = tree(server.http.get(preview["pages"][0]["url"]))
    [link] = page.xpath("//nav[@class='sidebar']//li[@class='open']//a[@aria-current]")
    assert link.text == "&lt; 1<2"
    assert tree(server.http.get(link.get("href"))).findtext(".//main//h1") == "&lt; 1<2"


def test_a_link_opened_before_any_submission_shows_progress_and_then_the_changed_page(server, docs):
    url = f"/paddle/preview-pr-{docs.pull({'docs/early.rst': '等待' + chr(10) + '===='})}/"
    statuses = set()

    def landed():
        response = server.http.get(url)
        statuses.add(response.status_code)
        return "<h1 data-line" in response.text and response

    assert eventually(landed).url.path.endswith("/documentation/docs/zh/early.html")
    assert statuses <= {200, 202}


def test_a_link_to_what_was_only_just_pushed_is_no_404(server, docs):
    numbers = [docs.pull({"docs/first.rst": f"第 {n} 页\n======\n"}) for n in range(3)]
    for number in numbers:
        server.preview(number)
    heads = [docs.push(number, {"docs/second.rst": "后来\n====\n"}) for number in numbers]
    time.sleep(5)  # a look that has only just been made is not repeated
    for link in (
        f"preview-pr-{numbers[0]}/documentation/docs/zh/second.html",
        f"preview-pr-{numbers[1]}-{heads[1]}/documentation/docs/zh/second.html",
        f"pull/{numbers[2]}/?revision={heads[2]}",
    ):
        assert "后来" in server.http.get(f"/paddle/{link}").raise_for_status().text


def test_a_preview_host_serves_the_site_and_nothing_else(server, preview):
    host = {"Host": f"preview-pr-{preview['pr']}.localhost:{server.port}"}
    response = server.http.get("/documentation/docs/zh/guides/site_cn.html", headers=host)
    page = tree(response)
    assert page.xpath("//nav[@class='sidebar']//a/@href")[0] == "/documentation/docs/zh/guides/index_cn.html"
    assert server.http.get(page.xpath("//main//img/@src")[0], headers=host).text == SVG
    assert "set-cookie" not in response.headers
    assert server.http.get(f"/api/v1/previews/{preview['id']}", headers=host).status_code == 404


def test_pages_and_files_are_served_so_that_nothing_in_them_runs(server, preview):
    response = server.http.get(preview["pages"][0]["url"])
    assert "script-src 'self';" in response.headers["content-security-policy"]
    picture, download = map(server.http.get, tree(response).xpath("//main//img/@src | //main//a/@href"))
    assert picture.headers["content-security-policy"].startswith("sandbox;")
    assert picture.headers["x-content-type-options"] == "nosniff"
    assert download.headers["content-disposition"].startswith("attachment")


@pytest.mark.parametrize(
    "address", ["zh/gone.html", "fr/index.html", "zh/%2e%2e/%2e%2e/README.html", "zh/a%00.png"]
)
def test_an_address_that_is_no_page_is_not_found(server, preview, address):
    assert server.http.get(preview["site_url"] + address).status_code == 404


def test_the_drift_page_lists_differences_and_missing_translations(server):
    def rows(query):
        def listed():
            response = server.http.get(f"/example/drift/{query}")
            return response.status_code == 200 and response

        return tree(eventually(listed)).xpath("//ul[contains(@class, 'drift')]//a")

    [drifted] = rows("?rule=drift-default&q=NORMALIZE")
    assert "epsilon" in drifted.text_content()
    assert "Divide each row" in server.http.get(drifted.get("href")).text
    for typed in ("normalize（）", "normalize_en", "tessera.normalize.a_member"):
        assert rows(f"?q={typed}")[0].get("href") == drifted.get("href")
    assert any("faq_cn.md" in row.text_content() for row in rows("?status=no-english"))


def test_a_project_with_language_folders_is_added_with_one_command(server, tmp_path):
    files = {"doc/zh/index.rst": "手册\n====\n", "doc/en/index.rst": "Manual\n======\n", "doc/logo.svg": SVG}
    repo = Repo(tmp_path / "manual.git", files, branch="main")
    number = repo.pull({"doc/zh/index.rst": "手册\n====\n\n.. image:: ../logo.svg\n"})
    server.galley("project", "manual", "--repo", repo.path, "--profile", "sphinx")
    [page] = server.preview(number, project="manual")["pages"]
    assert page["url"].endswith(f"/manual/preview-pr-{number}/documentation/docs/zh/index.html")
    assert tree(server.http.get(page["url"])).xpath("//main//img/@src")[0].endswith("/logo.svg")
    assert tree(server.http.get(page["counterpart_url"])).findtext(".//main//h1") == "Manual"


def test_each_pull_request_is_searched_as_it_stands(server, docs, preview):
    own = server.preview(docs.pull({"docs/釉_cn.rst": "釉\n====\n\n青釉要烧两次。\n"}))
    [found] = server.search(own["site_url"], "zh", "烧两次")
    assert found["excerpt"] == {"before": "釉 青釉要", "match": "烧两次", "after": "。"}
    assert tree(server.http.get(found["url"])).findtext(".//main//h1") == "釉"
    assert server.search(preview["site_url"], "zh", "烧两次") == []
    assert server.search(own["site_url"], "en", "Paddle.Twice")[0]["url"].endswith("_en.html#paddle.twice")


def test_an_address_from_before_earlier_renames_leads_to_the_page(server, docs):
    names = [f"docs/api/paddle/{name}_cn.rst" for name in ("twice", "double", "twofold")]
    number = docs.pull({names[0]: None, names[1]: (text := SMALL_SITE[names[0]])})
    docs.push(number, {names[1]: None, names[2]: text})
    site_url = server.preview(number)["site_url"]  # the change itself knows nothing of the second name
    for language, suffix in (("zh", "cn"), ("en", "en")):
        response = server.http.get(f"{site_url}{language}/api/paddle/double_{suffix}.html").raise_for_status()
        assert response.url.path.endswith(f"/{language}/api/paddle/twofold_{suffix}.html")
    for odd in ("..%2F..%2F..%2Fx.html", "a//b.html", "*.html", ":(top)x.html"):
        assert server.http.get(f"{site_url}zh/{odd}").status_code == 404


def test_the_old_address_of_a_renamed_page_leads_to_the_new_one(server, docs):
    old, new = "docs/api/paddle/twice_cn.rst", "docs/api/paddle/double_cn.rst"
    preview = server.preview(docs.pull({old: None, new: SMALL_SITE[old]}))
    assert "Moved from" in server.http.get(preview["url"], params={"path": old}).text
    site_url = preview["site_url"]
    for language, suffix in (("zh", "cn"), ("en", "en")):
        response = server.http.get(f"{site_url}{language}/api/paddle/twice_{suffix}.html").raise_for_status()
        assert response.url.path.endswith(f"/{language}/api/paddle/double_{suffix}.html")
    assert server.http.get(f"{site_url}zh/api/paddle/never_cn.html").status_code == 404


def test_each_language_of_a_guide_that_was_renamed_earlier_leads_to_its_own_page(server, docs):
    def pair(name):
        return {f"docs/guides/{name}_{each}.rst": f"{each}\n====\n\nIn {each}.\n" for each in ("cn", "en")}

    number = docs.pull(pair("first"))
    docs.push(number, dict.fromkeys(pair("first")) | pair("second"))
    site_url = server.preview(number)["site_url"]
    for language, suffix in (("zh", "cn"), ("en", "en")):
        response = server.http.get(f"{site_url}{language}/guides/first_{suffix}.html").raise_for_status()
        assert response.url.path.endswith(f"/{language}/guides/second_{suffix}.html")
