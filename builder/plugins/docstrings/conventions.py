"""What a package does that its definitions do not show. These defaults suit a plain one."""

from collections.abc import Iterable

from builder.plugins.docstrings.resolver import Found, Search, Target


class Conventions:
    """A plug-in's part, for the package that it names."""

    package = ""
    # Whether a doctest that is not in a `code-block` can be copied as an example.
    bare_examples = True

    def patched(self, search: Search, owner: str, name: str) -> Iterable[Target]:
        """What the attribute of a module or class is set to at run time."""
        return ()

    def other_names(self, name: str) -> Iterable[str]:
        """What a page may mean by a name that does not exist."""
        return ()

    def shows_inherited(self, name: str) -> bool:
        return False

    def hides_member(self, name: str, member: str) -> bool:
        return False

    def deprecation(self, found: Found, arguments: dict[str, str]) -> list[str]:
        """The lines of the warning that opens the docstring of something `@deprecated`."""
        advice = arguments.get("0") or arguments.get("reason") or arguments.get("details") or ""
        return [f"Deprecated. {advice}".strip()]


PLAIN = Conventions()
