import re
from pathlib import Path

from webapp.api import api
from webapp.cli import COMMANDS

CHECKOUT = Path(__file__).parents[2]
PAGES = [CHECKOUT / "README.md", *sorted((CHECKOUT / "docs").glob("*.md"))]
MANUAL = "\n".join(page.read_text() for page in PAGES)


def test_every_setting_is_in_the_table_of_settings_and_no_other():
    def names(path):
        return set(
            re.findall(r"\b(?:GALLEY_[A-Z0-9_]+|DATABASE_URL|REDIS_URL)\b", (CHECKOUT / path).read_text())
        )

    assert names("webapp/settings.py") | names("webapp/cli/web.py") == names("docs/settings.md")


def test_every_command_is_in_the_manual():
    assert [name for name in COMMANDS if f"galley {name}" not in MANUAL] == []


def test_every_published_route_is_in_the_manual():
    def shape(text):
        return re.sub(
            r"\{\w+\}", "{}", text.replace("`…/", "`/drafts/{id}/").replace(" …/", " /drafts/{id}/")
        )

    routes = api.get_openapi_schema(path_prefix="/")["paths"]
    assert [route for route in routes if shape(route) not in shape(MANUAL)] == []


def test_every_page_is_linked_from_the_readme_and_every_link_leads_somewhere():
    def targets(page):
        prose = re.sub(r"(?ms)^(`{3,}).*?^\1$|`[^`\n]+`", "", page.read_text())
        return {(page.parent / link).resolve() for link in re.findall(r"\]\((?!\w+:)([^)#]+)", prose)}

    assert set(PAGES[1:]) <= targets(PAGES[0])
    assert [link for page in PAGES for link in targets(page) if not link.exists()] == []
