from datetime import timedelta

import pytest
from django.utils import timezone, translation

from webapp.template_tags import age


@pytest.mark.parametrize(
    ("language", "seconds", "shown"),
    [("en", 5, "under a minute"), ("zh-hans", -5, "不到 1 分钟"), ("en", 7500, "2\xa0hours")],
)
def test_an_age_has_one_unit_and_is_never_zero(language, seconds, shown):
    with translation.override(language):
        assert age(timezone.now() - timedelta(seconds=seconds)) == shown
