"""The built-in engine's parent process with the linter loaded, so that one child renders and lints a page."""

from builder import lint
from builder.engines.builtin.child import Linter
from builder.engines.builtin.parent import main

if __name__ == "__main__":
    main(Linter(lint.warm_up, lint.lint_page, lint.fix_page, lint.QUESTIONS))
