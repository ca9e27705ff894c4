"""Whether two versions of a Python file differ only in docstrings and comments.

A script, since only the project's own Python knows all the syntax that the project may use, and since a
stranger's text can make the parser crash. For each N it is given, it compares the files N.old and N.new in
the current folder, and prints N if their code is the same.
"""

from __future__ import annotations

import ast
import io
import resource
import sys
import tokenize
import warnings
from pathlib import Path

_MEMORY_BYTES = 1 << 30


def _does_nothing(statement: object) -> bool:
    """Any bare string, as autodoc also reads those after assignments, and what a docstring may replace."""
    if isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant):
        return isinstance(statement.value.value, str) or statement.value.value is ...
    return isinstance(statement, ast.Pass)


def _code(source: bytes) -> tuple[str, str]:
    """With the encoding: under another one, what looks like a comment to other readers may be code."""
    encoding = tokenize.detect_encoding(io.BytesIO(source).readline)[0]
    tree = ast.parse(source)
    compile(tree, "", "exec", dont_inherit=True)  # a string before `from __future__` is an error only here
    for node in ast.walk(tree):
        for field in ("body", "orelse", "finalbody"):
            if isinstance(statements := getattr(node, field, None), list):
                statements[:] = [each for each in statements if not _does_nothing(each)]
    return encoding.removesuffix("-sig"), ast.dump(tree)


def same_code(old: bytes, new: bytes) -> bool:
    try:
        return _code(old) == _code(new)
    except (SyntaxError, ValueError, LookupError, RecursionError, MemoryError):
        return False


if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_DATA, (_MEMORY_BYTES, _MEMORY_BYTES))
    warnings.simplefilter("ignore")
    for name in sys.argv[1:]:
        if same_code(Path(f"{name}.old").read_bytes(), Path(f"{name}.new").read_bytes()):
            print(name, flush=True)
