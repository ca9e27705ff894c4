"""What the `paddle` plug-in provides."""

import re
from collections.abc import Collection
from pathlib import Path

from builder.core.plugins import Plugin
from builder.core.text import Source
from builder.languages import guess_language
from builder.lint.settings import LintKeys
from builder.plugins.paddle.api_pages import has_api_page
from builder.plugins.paddle.conventions import PaddleConventions
from builder.plugins.paddle.copy_from import COPY_FROM, copied_example
from builder.plugins.paddle.labels import labels_have_full_names
from builder.plugins.paddle.mapping_guide import guide_has_category
from builder.plugins.paddle.page_kinds import API_PAGES, LIVE_MARKDOWN, MAPPING_PAGES
from builder.plugins.paddle.rules import RULE_SETS
from builder.plugins.paddle.settings import HouseStyle
from builder.plugins.paddle.templates import API_NAMING, TEMPLATES
from builder.profiles.from_plugins import Recogniser
from builder.site.questions import Questions

_PAGE = re.compile(r"\.(?:rst|md|ipynb)\Z")
_CHINESE_PAGE = re.compile(r"(?<!zh)(?<!readme)_cn\.\w+\Z", re.IGNORECASE)
_SUFFIXED_PAGE = re.compile(r"_(?:cn|en)\.\w+\Z")
_OWN_MARKUP = re.compile(
    r"^[ \t]*+(?:COPY-FROM:|\.\. ++(?:_cn_api_|(?:py:|auto)\w{1,12}:: *+paddle\.)|#{3} ++\[paddle\.)"
    r"|^## ++\[[^\]\n]{1,60}\] *+torch\w{0,12}\.",  # a mapping page's title
    re.MULTILINE,
)
# Paddle's own share is two in five, since its mapping pages have no suffix.
_LEAST_SHARE = 0.1


def _has_cn_pages(paths: Collection[str]) -> bool:
    """A README_cn.md, or a few translated pages among many, does not make a project Paddle's."""
    pages = [path for path in paths if _PAGE.search(path)]
    chinese = [path for path in pages if _CHINESE_PAGE.search(path)]
    return bool(chinese) and len(chinese) >= _LEAST_SHARE * len(pages)


def _is_own_page(page: Source) -> bool:
    return bool(_CHINESE_PAGE.search(page.path) or _OWN_MARKUP.search(page.text))


def _is_chinese_or_twin(page: Source) -> bool:
    """Paddle's authors lint lone files, and most of those show no other sign."""
    language = guess_language(page.text)
    return bool(_SUFFIXED_PAGE.search(page.path) or (language and language.base == "zh"))


PLUGIN = Plugin(
    Path(__file__).parent,
    parts=[
        Recogniser("paddle", _has_cn_pages, _is_own_page, _is_chinese_or_twin),
        LintKeys(HouseStyle),
        *RULE_SETS,
        API_PAGES,
        MAPPING_PAGES,
        LIVE_MARKDOWN,
        COPY_FROM,
        Questions([copied_example, guide_has_category, has_api_page, labels_have_full_names]),
        PaddleConventions(),
        *TEMPLATES,
        API_NAMING,
    ],
    requires=("docstrings",),
    implied_by=(
        "api.package",
        "lint.api_style",
        "lint.api_label_prefix",
        "lint.overview",
        "lint.mapping_pages",
        "lint.live_markdown",
    ),
)
