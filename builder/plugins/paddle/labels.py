"""Whether a site labels its API pages by their full names. Paddle's older branches do not."""

from builder.plugins.paddle.settings import house_style
from builder.site.site import Site

_ENOUGH_TO_TELL = 20  # pages


def labels_have_full_names(site: Site, language: str) -> bool:
    def most_do() -> bool:
        index, prefix = site.index(language), house_style(site.profile).api_label_prefix
        folder = f"{site.profile.api.folder}/"
        scans = (site.scans[path] for docname, path in index.documents.items() if docname.startswith(folder))
        kept = [
            (prefix + scan.objects[0][0].replace(".", "_")).lower() == scan.labels[0][0]
            for scan in scans
            if scan.objects and scan.labels
        ]
        return len(kept) < _ENOUGH_TO_TELL or 2 * sum(kept) > len(kept)

    return site.kept((labels_have_full_names, language), most_do)
