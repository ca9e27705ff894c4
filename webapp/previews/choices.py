"""A "choice" is a pull request previewed at a commit, or with a code PR, that a visitor named."""

from webapp.previews.models import Preview, Project, Revision
from webapp.previews.submitting import find_pull_request, preview_for_visitor

_CODE = "code-[1-9][0-9]{0,8}"
CHOICE = f"[0-9a-f]{{7,64}}(?:-{_CODE})?|{_CODE}"  # what `choice_name` makes


def parse_choice(name: str) -> tuple[str, int | None]:
    """The commit and the code PR in a name that matches `CHOICE`, or is empty."""
    commit, _, code_pr = name.partition("code-")
    return commit.removesuffix("-"), int(code_pr) if code_pr else None


def chosen_site(project: Project, number: int, name: str) -> tuple[Preview, Revision | None] | None:
    """What the site `preview-pr-N-<name>` shows. None if it names a commit that nobody has asked for."""
    commit, code_pr = parse_choice(name)
    choice = find_pull_request(project, number, commit, code_pr)
    if commit and not (code_pr and choice and choice.current):
        own = preview_for_visitor(project, number)
        built = Revision.objects.filter(preview=own, head__startswith=commit, chosen_code_pr=code_pr or 0)
        if revision := built.first():
            return own, revision
    if not (choice or code_pr):
        return None
    choice = preview_for_visitor(project, number, commit, code_pr)
    return choice, choice.current
