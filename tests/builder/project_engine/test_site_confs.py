"""Which builds a trusted repository has."""

import pytest

from builder.engines.project.site_conf import SiteConf
from builder.pipeline import Trust, change_notices
from builder.pipeline.trusted import site_confs
from builder.profiles import load_profile
from builder.site import Site
from tests.support.project_engine import with_files

PROFILE = load_profile("sphinx")
HOME, CONF = "Home\n====\n", "project = 'Kiln'\n"
ENGLISH = {"docs/en/index.rst": HOME, "docs/en/conf.py": CONF}
JAPANESE = {"docs/ja/index.rst": HOME, "docs/ja/conf.py": CONF}


def test_each_language_is_built_with_its_own_conf():
    found = site_confs(with_files(ENGLISH | JAPANESE), PROFILE)
    assert found == {"en": SiteConf("docs/en/conf.py"), "ja": SiteConf("docs/ja/conf.py")}


def test_languages_that_share_a_conf_are_told_their_folder_and_language():
    files = with_files({"docs/conf.py": CONF, "docs/en/index.rst": HOME, "docs/ja/index.rst": HOME})
    assert site_confs(files, PROFILE)["ja"] == SiteConf("docs/conf.py", "docs/ja", {"language": "ja"})


@pytest.mark.parametrize("is_given", [False, True])
@pytest.mark.parametrize(
    ("conf", "text", "pages", "source"),
    [
        ("docs/sphinx/conf.py", CONF, "docs/sphinx/index.rst docs/index.md", None),
        ("conf.py", "root_doc = 'docs/index'", "docs/index.rst", None),
        ("conf.py", CONF, "index.rst a.rst docs/index.rst", None),
        ("docs/conf.py", CONF, "docs/index.rst docs/source/index.rst", None),
        ("docs/conf.py", CONF, "docs/index.rst docs/en/index.rst", None),
        ("docs/ja/conf.py", CONF, "docs/ja/index.rst docs/index.md", None),
        ("docs/en/manual/conf.py", CONF, "docs/en/manual/index.rst", None),
        ("conf.py", CONF, "docs/index.rst README.md", "docs"),
        ("conf.py", "root_doc = 'contents'", "docs/contents.rst index.md", "docs"),
        ("manual/conf.py", CONF, "manual/source/index.rst docs/index.md", "manual/source"),
    ],
)
def test_the_source_folder_is_the_confs_if_the_root_document_is_there(conf, text, pages, source, is_given):
    files = with_files({conf: text} | dict.fromkeys(pages.split(), HOME))
    trust = Trust(conf=conf if is_given else "")
    assert list(site_confs(files, trust.fitted(PROFILE), trust.conf).values()) == [SiteConf(conf, source)]


def test_the_conf_that_read_the_docs_names_decides_where_the_pages_are():
    files = {
        "docs/conf.py": CONF,
        "docs/index.rst": HOME,
        "examples/conf.py": CONF,
        "examples/index.rst": HOME,
    }
    files[".readthedocs.yaml"] = "sphinx: {configuration: examples/conf.py}"
    assert site_confs(with_files(files), PROFILE) == {"en": SiteConf("examples/conf.py")}


def test_a_named_conf_decides_where_the_pages_are():
    files = with_files(ENGLISH | {"manual/conf.py": CONF, "manual/index.rst": HOME})
    trust = Trust(conf="manual/conf.py")
    assert site_confs(files, trust.fitted(PROFILE), trust.conf) == {"en": SiteConf("manual/conf.py")}


def test_a_language_that_the_base_does_not_build_is_told_of():
    base, head = Site(with_files(ENGLISH), PROFILE), Site(with_files(ENGLISH | JAPANESE), PROFILE)
    [notice] = change_notices(head.based_on(base.snapshot), base, [], ["docs/ja/index.rst"])
    assert (notice.code, "docs/ja/" in notice.message.en) == ("new-language", True)
    assert change_notices(head.based_on(head.snapshot), base, [], ["docs/ja/index.rst"]) == []
