"""The categories of mapping pages that a branch's own format guide names. Older branches have others."""

import re

from builder.core.errors import InputError
from builder.site.site import Site

_GUIDE = "/pytorch_api_mapping_format_cn.md"
# Its first section lists them, as "3. 仅参数名不一致" or "* 第 3 类为 `参数不一致`。".
_NUMBERED = re.compile(r"^\d{1,2}\. ++([\w ]{1,30})$", re.MULTILINE)
_CLASS = re.compile(r"^\* 第 \d{1,2} 类[^`\n]{1,20}((?:`[^`\n]{1,30}`、?){1,20})", re.MULTILINE)


def _categories_in(guide: str) -> list[str]:
    first_section = "".join(guide.split("\n### ", 2)[1:2])
    quoted = (name for names in _CLASS.findall(first_section) for name in names.split("`")[1::2])
    return [*_NUMBERED.findall(first_section), *quoted]


def guide_has_category(site: Site, written: str) -> bool:
    def categories() -> set[str]:
        guides = (path for path in site.snapshot.files if path.endswith(_GUIDE))
        try:
            return {
                name.replace(" ", "") for path in guides for name in _categories_in(site.source(path).text)
            }
        except InputError:
            return set()

    return written.replace(" ", "") in site.kept(guide_has_category, categories)
