"""Directives of well-known extensions that a `conf.py` names. Tabs stand one below the other."""

from docutils import nodes
from docutils.parsers.rst import Directive, directives
from sphinx.directives.code import CodeBlock
from sphinx.ext import doctest
from sphinx.util.docutils import SphinxDirective


class _Group(SphinxDirective):
    has_content = True

    def run(self) -> list[nodes.Node]:
        return [nodes.container("", *self.parse_content_to_nodes())]


class _Toggle(_Group):
    optional_arguments, final_argument_whitespace = 1, True
    option_spec = {"show": directives.flag}


def _tab(
    directive: SphinxDirective, title: str, body: list[nodes.Node], translatable: bool = True
) -> list[nodes.Node]:
    words, messages = directive.parse_inline(title, lineno=directive.lineno)
    label = nodes.rubric(title, "", *words, classes=["sd-tab-label"], translatable=translatable)
    directive.set_source_info(label)
    return [label, *messages, nodes.container("", *body, classes=["sd-tab-content"])]


class _Tab(SphinxDirective):
    """Its first line is its title, with or without a blank line after it."""

    has_content = True

    def run(self) -> list[nodes.Node]:
        self.assert_has_content()
        body = nodes.Element()
        self.state.nested_parse(self.content[1:], self.content_offset + 1, body)
        return _tab(self, self.content[0].strip(), body.children)


class _InlineTab(SphinxDirective):
    has_content, required_arguments, final_argument_whitespace = True, 1, True
    option_spec = {"new-set": directives.flag}

    def run(self) -> list[nodes.Node]:
        return _tab(self, self.arguments[0], self.parse_content_to_nodes())


class _CodeTab(CodeBlock):
    required_arguments, optional_arguments, final_argument_whitespace = 1, 1, True

    def run(self) -> list[nodes.Node]:
        return _tab(self, self.arguments[-1], super().run(), translatable=False)


DIRECTIVES: dict[str, dict[str, type[Directive]]] = {
    "sphinx.ext.doctest": {
        "doctest": doctest.DoctestDirective,
        "testcode": doctest.TestcodeDirective,
        "testoutput": doctest.TestoutputDirective,
        "testsetup": doctest.TestsetupDirective,
        "testcleanup": doctest.TestcleanupDirective,
    },
    "sphinx_inline_tabs": {"tab": _InlineTab},
    "sphinx_tabs.tabs": {"tabs": _Group, "tab": _Tab, "group-tab": _Tab, "code-tab": _CodeTab},
    "sphinx_togglebutton": {"toggle": _Toggle},
}
