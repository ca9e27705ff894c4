"""An English page for each Chinese API page that has no committed twin."""

from collections.abc import Collection, Mapping

from builder.core.messages import Message
from builder.core.text import Format
from builder.markup.scan import PageScan
from builder.plugins.docstrings import changes
from builder.plugins.docstrings.english import english_page, generated_label
from builder.plugins.docstrings.source import docstrings_in
from builder.profiles import Profile
from builder.site.api_source import ApiSource
from builder.site.generated import GeneratedPage, GeneratedText, PageGenerator
from builder.site.layout import Layout
from builder.sources.changes import ChangeKind


def _generates(layout: Layout) -> bool:
    return bool(layout.profile.api.package) and "zh" in layout.codes


class EnglishPages(PageGenerator):
    language = "en"

    def docname_decided_by(self, layout: Layout, path: str) -> str | None:
        """A Chinese page decides it, and so does a twin of that page with no suffix."""
        chinese = layout.docname(path, "zh") if _generates(layout) else None
        return None if chinese is None else chinese.removesuffix(layout.suffix("zh")) + layout.suffix("en")

    def page(self, layout: Layout, scans: Mapping[str, PageScan], docname: str) -> GeneratedPage | None:
        if not _generates(layout):
            return None
        chinese = layout.path(docname.removesuffix(layout.suffix("en")) + layout.suffix("zh"), "zh")
        if not chinese or not layout.is_api_page(chinese) or layout.twin(chinese, "en"):
            return None
        name = next((each.name for each in scans[chinese].objects if each.kind != "module"), None)
        if name is None or layout.twin_docname(chinese, "en") != docname:
            return None
        return GeneratedPage(f"{layout.folder('en')}{docname}{Format.RST}", name, chinese, self.label(name))

    def label(self, api_name: str) -> str:
        return generated_label(api_name)

    def may_be_published(self, profile: Profile, docname: str) -> bool:
        return bool(profile.api.package) and docname.startswith(f"{profile.api.folder}/")

    def why_absent(self, source: ApiSource, api_name: str) -> Message | None:
        package = docstrings_in(source)
        return None if package.find_for_page(api_name) else package.why_absent(api_name)

    def text(self, source: ApiSource, api_name: str) -> GeneratedText:
        return english_page(docstrings_in(source), api_name)

    def changed_apis(
        self, before: ApiSource, after: ApiSource, described: Collection[str]
    ) -> dict[str, ChangeKind]:
        return changes.changed_apis(docstrings_in(before), docstrings_in(after), described)

    def undescribed_page(self, layout: Layout, api_name: str) -> GeneratedPage | None:
        if not _generates(layout) or "en" not in layout.codes:
            return None
        stem = f"{layout.profile.api.folder}/{api_name.replace('.', '/')}".lstrip("/")
        chinese, english = (
            f"{layout.folder(each)}{stem}{layout.suffix(each)}{Format.RST}" for each in ("zh", "en")
        )
        if any(layout.path(stem + layout.suffix(each), each) for each in ("zh", "en")):
            return None
        return GeneratedPage(english, api_name, chinese, self.label(api_name))

    def needs_translating(self, before: ApiSource, after: ApiSource, api_name: str) -> bool:
        return changes.needs_translating(docstrings_in(before), docstrings_in(after), api_name)
