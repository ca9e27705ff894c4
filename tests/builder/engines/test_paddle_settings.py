"""What Paddle's Sphinx settings mean for a page: section labels, graphs and excluded folders."""

from builder.pipeline.checking import Checker
from tests.support.sites import links, parsed, site_with


def paddle_check(renderer, files, path):
    return Checker(renderer).check(site_with(files), path)


def test_paddle_labels_sections_without_reporting_their_repeats(renderer):
    files = {
        "docs/a_cn.rst": "甲\n==\n\n.. _kept:\n\n安装步骤\n--------\n\n一。\n\n参数\n----\n\n参数\n----\n",
        "docs/b_cn.md": "# 乙\n\n## 参数\n\n见 {ref}`安装步骤`，[锚点](#甲)。\n\n<a id='甲'></a>\n",
    }
    assert paddle_check(renderer, files, "docs/a_cn.rst").findings == ()
    outcome = paddle_check(renderer, files, "docs/b_cn.md")
    assert links(outcome.html) == [("安装步骤", "a_cn.html#kept"), ("锚点", "#%E7%94%B2")]
    assert not {"sphinx", "unknown-label", "duplicate-label"} & {
        each.rule for each in outcome.findings if each.severity != "hint"
    }


def test_a_paddle_link_with_no_address_leads_to_an_empty_heading_as_recommonmarks_does(renderer):
    files = {
        "docs/a_cn.md": "# 甲\n\n###\n\n一。\n",
        "docs/b_cn.md": "# 乙\n\n[待补]()\n",
        "docs/c_cn.md": "# 丙\n\n[也待补](#)\n",
    }
    assert links(paddle_check(renderer, files, "docs/b_cn.md").html) == [("待补", "a_cn.html#id2")]
    assert links(paddle_check(renderer, files, "docs/c_cn.md").html) == [("也待补", "#")]


def test_a_paddle_graph_is_shown_as_its_source(renderer):
    files = {"docs/a_cn.rst": "甲\n==\n\n.. graphviz::\n\n   digraph { a -> b }\n"}
    outcome = paddle_check(renderer, files, "docs/a_cn.rst")
    assert outcome.findings == () and "digraph { a -> b }" in parsed(outcome.html).text_content()


def test_an_excluded_page_is_previewed_but_no_published_page_can_refer_to_it(renderer):
    files = {
        "docs/design/ops/plan_cn.rst": ".. _plan:\n\n方案\n====\n\n见 :doc:`more_cn`。\n",
        "docs/design/ops/more_cn.rst": "细节\n====\n",
        "docs/a_cn.rst": "甲\n==\n\n见 :ref:`plan` 和 :doc:`design/ops/plan_cn`。\n",
    }
    inside = paddle_check(renderer, files, "docs/design/ops/plan_cn.rst")
    assert links(inside.html) == [("细节", "more_cn.html")]
    assert [(each.rule, each.severity) for each in inside.findings] == [("excluded-page", "hint")]
    outside = paddle_check(renderer, files, "docs/a_cn.rst")
    assert [each.rule for each in outside.findings] == ["unknown-label", "dead-link"]
    assert "excludes docs/design/ops/plan_cn.rst" in outside.findings[1].message.en
