"""The plain values that a `conf.py` assigns. It is parsed, and never run."""

import ast
import warnings
from collections.abc import Iterator
from functools import lru_cache

_LONGEST = 200_000


def _strings(statements: list[ast.stmt]) -> Iterator[tuple[str, str]]:
    for statement in statements:
        match statement:
            case ast.Assign(targets=targets, value=value):
                pass
            case ast.AnnAssign(target=target, value=ast.expr() as value):
                targets = [target]
            case _:
                continue
        match value:
            # The second is `os.environ.get("LANGUAGE", "ja")`, as it is when nothing is set.
            case (
                ast.Constant(value=str(text))
                | ast.Call(func=ast.Attribute(attr="get" | "getenv"), args=[_, ast.Constant(value=str(text))])
            ):
                yield from ((each.id, text) for each in targets if isinstance(each, ast.Name))


@lru_cache(maxsize=32)
def string_settings(text: str) -> dict[str, str]:
    """Those at the top level. A file that is not Python has none."""
    try:
        with warnings.catch_warnings(action="ignore"):  # such as of `"\d"`
            return dict(_strings(ast.parse(text).body)) if len(text) <= _LONGEST else {}
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return {}
