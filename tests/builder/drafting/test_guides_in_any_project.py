import pytest

from builder.drafting.templates import Template, place_for_paste, start_page
from tests.support.other_projects import in_folders
from tests.support.sites import site_with


def indexes(path, **files):
    base = {f"docs/{name.replace('_', '.')}": text for name, text in files.items()}
    texts = start_page(site_with(profile="sphinx", base=base), Template("guide", f"docs/{path}")).texts
    return {name.removeprefix("docs/"): text for name, text in texts.items() if name != f"docs/{path}"}


@pytest.mark.parametrize("fence", ["```", ":::"])
def test_a_markdown_index_lists_the_page_inside_its_fence(fence):
    index = f"# Home\n\n{fence}{{toctree}}\n:maxdepth: 1\n\nInstall <install>\n{fence}\n\nMore.\n"
    assert indexes("pour.md", index_md=index) == {"index.md": index.replace(">\n", ">\npour\n")}


def test_the_page_joins_the_toctree_of_its_folder_and_is_spelt_as_its_neighbours_are():
    index = (
        "Home\n====\n\n.. toctree::\n\n   use/boil.md\n\n.. toctree::\n   :caption: Notes\n\n   notes/news\n"
    )
    assert indexes("use/pour.md", index_rst=index) == {
        "index.rst": index.replace(".md\n", ".md\n   use/pour.md\n")
    }
    assert indexes("notes/old.md", index_rst=index) == {"index.rst": index + "   notes/old\n"}


def test_a_page_that_is_named_as_the_folder_is_its_index():
    empty = "Use\n===\n\n.. toctree::\n   :hidden:\n"
    home = "Home\n====\n\n.. toctree::\n\n   use\n"
    assert indexes("use/pour.rst", contents_rst=home, use_rst=empty) == {
        "use.rst": empty + "\n   use/pour.rst\n"
    }


def test_a_glob_lists_it_already():
    assert indexes("use/pour.rst", index_rst="Home\n====\n\n.. toctree::\n   :glob:\n\n   use/*\n") == {}


def test_a_paste_goes_to_the_folder_of_its_language():
    site = site_with(profile="sphinx", base=in_folders("en", "ja"))
    assert place_for_paste(site, "# 注ぎ方\n\nゆっくり傾けてください。\n", None) == "docs/ja/untitled.md"
    assert place_for_paste(site, "# Pouring\n\nTilt the kettle.\n", None) == "docs/en/untitled.md"
