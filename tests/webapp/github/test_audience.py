import pytest

from builder.core.messages import Message
from webapp.github.audience import Audience


@pytest.mark.parametrize(
    ("languages", "expected"),
    [
        (("zh", "en"), "已就绪 · Ready"),
        (("en", "zh_cn"), "已就绪 · Ready"),
        (("zh",), "已就绪 · Ready"),
        (("en",), "Ready"),
        (("en", "tlh"), "Ready"),
    ],
)
def test_github_is_told_in_the_projects_languages_that_have_a_catalog(languages, expected):
    assert Audience(languages).say(Message("Ready")) == expected
