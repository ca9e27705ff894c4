"""A code repository for the small site, whose one API page describes `paddle.twice`."""

from tests.support.repos import SMALL_PACKAGE

MODULE = "python/paddle/__init__.py"
TWICE_PAGE = "docs/api/paddle/twice_cn.rst"
SMALL_CODE = {MODULE: SMALL_PACKAGE, "README.md": "# Code\n"}
# A new parameter, and a sentence on line 3 whose reference leads nowhere.
EDITED = SMALL_PACKAGE.replace("twice(x)", "twice(x, name=None)").replace(
    "Doubles its input.", "Doubles a tensor, as :ref:`nowhere` explains."
)
THRICE = '\n\ndef thrice(x):\n    """Triples its input."""\n'
