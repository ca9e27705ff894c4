"""Route, check and fill out messages by GitHub's published description."""

import json
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from urllib.parse import unquote

from openapi_schema_validator import OAS30Validator, oas30_format_checker


def _with_null_listed(node):
    """GitHub marks an enum `nullable` without listing null, as for a running check's conclusion."""
    return node | {"enum": [*node["enum"], None]} if node.get("nullable") is True and "enum" in node else node


DESCRIPTION = json.loads(Path(__file__).with_name("openapi.json").read_text(), object_hook=_with_null_listed)
_BLANK_TEXTS = {
    "date-time": "2020-01-01T00:00:00Z",
    "uri": "https://github.invalid/",
    "email": "nobody@github.invalid",
}
_BLANKS = {"integer": 0, "number": 0, "boolean": False, "array": []}


def resolved(node):
    while "$ref" in node:
        kind, name = node["$ref"].split("/")[2:]
        node = DESCRIPTION["components"][kind][name]
    return node


def complaints(schema, value):
    rooted = schema | {"components": DESCRIPTION["components"]}
    errors = OAS30Validator(rooted, format_checker=oas30_format_checker).iter_errors(value)
    return [f"{error.json_path}: {error.message[:300]}" for error in errors]


def filled(schema, given=...):
    """`given`, with a blank for each required field that it lacks. A pull request has 42 of them."""
    schema = resolved(schema)
    if given is None or (given is ... and schema.get("nullable")):
        return None
    for part in schema.get("allOf", []):
        given = filled(part, given)
    if choices := schema.get("oneOf") or schema.get("anyOf"):
        return filled(choices[0], given)
    if isinstance(given, list):
        return [filled(schema["items"], each) for each in given]
    if "properties" in schema or (given is ... and schema.get("type") == "object"):
        fields = dict.fromkeys(schema.get("required", []), ...) | ({} if given is ... else given)
        known = schema.get("properties", {})
        return {name: filled(known[name], each) if name in known else each for name, each in fields.items()}
    if given is not ...:
        return given
    if "enum" in schema:
        return schema["enum"][0]
    return _BLANKS.get(schema.get("type"), _BLANK_TEXTS.get(schema.get("format"), ""))


def _json_schema(message):
    return resolved(message).get("content", {}).get("application/json", {}).get("schema")


@dataclass(frozen=True)
class Operation:
    method: str
    pattern: re.Pattern
    details: dict

    @property
    def name(self):
        return self.details["operationId"]

    def request_complaints(self, query, body):
        parameters = [resolved(each) for each in self.details.get("parameters", [])]
        known = {each["name"]: each["schema"] for each in parameters if each["in"] == "query"}
        found = [f"no such parameter: {name}" for name in query.keys() - known]
        for name in query.keys() & known:
            found += complaints(known[name], int(query[name]) if query[name].isdecimal() else query[name])
        if "requestBody" in self.details:
            schema = _json_schema(self.details["requestBody"])
            found += complaints(schema, body or {})
            found += [f"no such field: {name}" for name in body or () if name not in schema["properties"]]
        return found

    def answer_schema(self, status):
        """None if that answer has no body; KeyError if it is not described."""
        return _json_schema(self.details["responses"][str(status)])


@cache
def _operations():
    def pattern(path):
        def part(match):
            name = match[1]
            if name.endswith(("_id", "_number")):
                return rf"(?P<{name}>\d+)"
            return f"(?P<{name}>.+)" if name == "ref" else f"(?P<{name}>[^/]+)"

        return re.compile(re.sub(r"\{(\w+)\}", part, path.replace(".", r"\.")))

    return [
        Operation(method.upper(), pattern(path), details)
        for path, methods in DESCRIPTION["paths"].items()
        for method, details in methods.items()
    ]


def route(method, path):
    """The operation and its path's parameters, or (None, None)."""
    for operation in _operations():
        if operation.method == method and (match := operation.pattern.fullmatch(path)):
            return operation, {
                name: int(text) if name.endswith(("_id", "_number")) else unquote(text)
                for name, text in match.groupdict().items()
            }
    return None, None
