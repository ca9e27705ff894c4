"""MyST's `{{ name }}`, for a name with a plain value. Anything else there is a template, which is code."""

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


def _expand(renderer: Any, token: Any, inline: bool) -> None:
    """MyST would count a value's lines on from here, into the text that follows."""
    build, parent = renderer.sphinx_env.galley_build, renderer.current_node
    start, outer = len(parent), build.line_being_expanded
    line = build.line_being_expanded = outer or token_line(token, 0)
    build.expanded += 1
    try:
        _render_substitution(renderer, token, inline)
    finally:
        build.line_being_expanded = outer
    for made in parent.children[start:]:
        for node in made.findall(nodes.Element):
            node.line = node.line and line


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
