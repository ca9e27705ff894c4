from dataclasses import dataclass


@dataclass(frozen=True)
class SiteRef:
    """Enough for a worker on any machine to open a site."""

    project_id: int
    commit: str  # "" for the empty site of a project that has not been fetched
    pr: int | None = None  # where to fetch the commit from, should the worker lack it
    code_pr: int | None = None
    code_commit: str = ""
    api_identity: str = ""  # so that a job made before the API source arrived is not reused after
    files: tuple[tuple[str, str | None], ...] = ()  # laid over the commit: a path, and a Blob's id or None
    source_commit: str = ""  # of the pages' repository, where `commit` has only their catalogs
    # Only where a code PR is the change.
    code_against: str = ""  # its base for its head, and its head for its base
    more_apis: tuple[str, ...] = ()  # those that get a generated page though no committed page describes them
    # Only for a trusted project.
    engine_identity: str = ""  # so that no job's result outlives the trust that it was made under
    base: str = ""  # the branch's commit whose code runs; by default, where `commit` left the default branch
    approved: bool = False  # a reviewer has allowed the code of `commit` itself to run

    @property
    def owner(self) -> str:
        """Identifies the author's change.

        Only pages with the same owner may be built in one child process.
        """
        return f"{self.project_id} {self.pr or self.commit} {self.code_pr} {self.code_commit} {self.files}"
