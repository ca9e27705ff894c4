"""MyST's `{{ name }}`, for a name with a plain value. Anything else there is a template, which is code."""

from collections.abc import Iterator
from typing import Any

from docutils import nodes
from myst_parser.mdit_to_docutils.base import DocutilsRenderer, token_line

from builder.profiles import Profile
from builder.site.plain_settings import SUBSTITUTION

_MOST_EXPANDED = 5000  # on one page, since values that repeat each other make a huge page of a small one
_render_substitution = DocutilsRenderer.render_substitution


def _show_as_written(renderer: Any, token: Any, inline: bool) -> None:
    text = nodes.Text(f"{{{{ {token.content.strip()} }}}}")
    if inline:
        renderer.current_node += text
    else:
        paragraph = nodes.paragraph("", "", text)
        renderer.add_line_and_source_path(paragraph, token)
        renderer.current_node += paragraph


def _ends_around(node: nodes.Element | None) -> Iterator[tuple[nodes.Element, int]]:
    """A heading in a value may open a section at any level above."""
    while node is not None:
        yield node, len(node)
        node = node.parent


def _expand(renderer: Any, token: Any, inline: bool) -> None:
    """MyST would count a value's lines on from here, into the text that follows."""
    build, source = renderer.sphinx_env.galley_build, renderer.document["source"]
    build.expanded += 1
    if source in build.lines_being_expanded or source.endswith(":<translated>"):  # which has its line
        _render_substitution(renderer, token, inline)
        return
    ends = list(_ends_around(renderer.current_node))
    line = build.lines_being_expanded[source] = token_line(token, 0)
    try:
        _render_substitution(renderer, token, inline)
    finally:
        del build.lines_being_expanded[source]
    for made in (child for holder, end in ends for child in holder.children[end:]):
        for node in made.findall(nodes.Element):
            if node.line and node.source in (None, source):  # and not in a file that the value includes
                node.line = line


def expand_only_names(profile: Profile) -> None:
    """Templates run only if the operator's own profile asks for them."""
    runs_templates = SUBSTITUTION in profile.sphinx.get("myst_enable_extensions", ())

    def render(renderer: Any, token: Any, inline: bool) -> None:
        name = token.content.strip()
        is_plain = name in renderer.md_config.substitutions and name != "env"  # which is always Sphinx's
        if (is_plain or runs_templates) and renderer.sphinx_env.galley_build.expanded < _MOST_EXPANDED:
            _expand(renderer, token, inline)
        else:
            _show_as_written(renderer, token, inline)

    DocutilsRenderer.render_substitution = render  # type: ignore[method-assign,assignment]
