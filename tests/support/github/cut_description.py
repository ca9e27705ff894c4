"""Cut openapi.json, the operations that the double serves, out of GitHub's published description.

npm pack @octokit/openapi@24.0.0 && tar xf octokit-openapi-24.0.0.tgz
python tests/support/github/cut_description.py package/generated/api.github.com.json
"""

import json
import sys
from pathlib import Path

OPERATIONS = {
    "apps": "create-from-manifest create-installation-access-token get-repo-installation",
    "checks": "create list-for-ref update",
    "git": "create-blob create-commit create-ref create-tree delete-ref get-commit get-ref update-ref",
    "issues": "create-comment list-comments update-comment",
    "pulls": "create create-reply-for-review-comment create-review delete-review-comment get list "
    "list-review-comments list-reviews update update-review update-review-comment",
    "repos": "compare-commits create-commit-status create-fork get get-collaborator-permission-level "
    "list-commit-statuses-for-ref",
    "users": "get-authenticated list-emails-for-authenticated-user",
}
PROSE = {"description", "summary", "title", "example", "examples", "externalDocs", "headers", "tags"}


def stripped(value, holds_names=False):
    """Under `properties`, a key such as `title` is a field's name and no prose."""
    if isinstance(value, list):
        return [stripped(each) for each in value]
    if not isinstance(value, dict):
        return value
    return {
        key: stripped(each, not holds_names and key == "properties")
        for key, each in value.items()
        if holds_names or not (key in PROSE or key.startswith("x-"))
    }


def references(value):
    if isinstance(value, dict):
        if "$ref" in value:
            yield value["$ref"]
        value = list(value.values())
    for each in value if isinstance(value, list) else ():
        yield from references(each)


def cut(whole):
    wanted = {f"{group}/{name}" for group, names in OPERATIONS.items() for name in names.split()}
    paths, components = {}, {}
    for path, methods in whole["paths"].items():
        for method, operation in methods.items():
            if operation["operationId"] in wanted:
                paths.setdefault(path, {})[method] = stripped(operation)
    unread = list(references(paths))
    while unread:
        kind, name = unread.pop().split("/")[2:]
        if name not in components.setdefault(kind, {}):
            components[kind][name] = stripped(whole["components"][kind][name])
            unread += references(components[kind][name])
    info = {key: whole["info"][key] for key in ("title", "version", "license")}
    return {"openapi": whole["openapi"], "info": info, "paths": paths, "components": components}


if __name__ == "__main__":
    subset = cut(json.loads(Path(sys.argv[1]).read_bytes()))
    text = json.dumps(subset, separators=(",", ":"), sort_keys=True)
    Path(__file__).with_name("openapi.json").write_text(text + "\n")
