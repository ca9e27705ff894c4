"""Opens a profile's package: a release, a folder or a code PR."""

from pathlib import Path

from builder.core.plugins import parts
from builder.plugins.docstrings import code_pr
from builder.plugins.docstrings.conventions import PLAIN, Conventions
from builder.plugins.docstrings.source import docstrings_in
from builder.plugins.docstrings.specs import open_package, prepare_package
from builder.profiles import Profile
from builder.site.api_source import ApiReader, ApiSource
from builder.sources.remote import Remote


def _conventions(profile: Profile) -> Conventions:
    return next(
        (each for each in parts(profile.plugins, Conventions) if each.package == profile.api.package), PLAIN
    )


class PackageReader(ApiReader):
    def open(self, spec: str, profile: Profile, cache_dir: Path) -> ApiSource | None:
        return open_package(spec, profile.api.package, cache_dir, _conventions(profile))

    def prepare(
        self, spec: str, profile: Profile, cache_dir: Path, summarise: bool, fresh_seconds: float
    ) -> None:
        prepare_package(spec, profile.api.package, cache_dir, summarise, fresh_seconds, _conventions(profile))

    def fetch_code_pr(
        self, remote: Remote | str, number: int, profile: Profile, cache_dir: Path, fallback: ApiSource
    ) -> str:
        return code_pr.fetch_code_pr(remote, number, profile, cache_dir, docstrings_in(fallback))

    def open_code_pr(
        self,
        remote: Remote | str,
        number: int,
        commit: str,
        profile: Profile,
        cache_dir: Path,
        fallback: ApiSource,
        against: str = "",
    ) -> ApiSource:
        return code_pr.open_code_pr(
            remote,
            number,
            commit,
            profile,
            cache_dir,
            docstrings_in(fallback),
            _conventions(profile),
            against,
        )
