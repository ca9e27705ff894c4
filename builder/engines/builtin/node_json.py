"""docutils nodes as JSON, since nothing from a child may be unpickled."""

from typing import Any

from docutils import nodes
from sphinx import addnodes


def to_json(node: nodes.Node) -> Any:
    if not isinstance(node, nodes.Element):
        return str(node)
    attributes = {name: value for name, value in node.attributes.items() if value != [] or name == "entries"}
    return [type(node).__name__, attributes, [to_json(child) for child in node.children]]


def from_json(value: Any) -> Any:
    if isinstance(value, str):
        return nodes.Text(value)
    name, attributes, children = value
    kind = getattr(addnodes, name, None) or getattr(nodes, name, None)
    node = kind() if isinstance(kind, type) and issubclass(kind, nodes.Element) else nodes.inline()
    node.attributes.update(attributes)
    node.extend([from_json(child) for child in children])
    return node
