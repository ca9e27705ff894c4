"""The keys of a profile's `[lint]` table that belong to this plug-in."""

import re
from dataclasses import dataclass

from builder.lint.settings import lint_keys
from builder.profiles import Profile


@dataclass(frozen=True)
class HouseStyle:
    api_style: bool = False  # hold Chinese API pages to Paddle's guide to API documentation
    api_label_prefix: str = "cn_api_"
    overview: str = ""  # the file name, without its suffix, of the page that lists a folder's APIs
    mapping_pages: re.Pattern[str] | None = None  # sought in a page's path


def house_style(profile: Profile) -> HouseStyle:
    return lint_keys(profile, HouseStyle)
