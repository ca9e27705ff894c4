"""A small site that gettext catalogs translate into two languages."""

from babel.messages.pofile import escape

HEADER = 'msgid ""\nmsgstr ""\n"Language: {}\\n"\n"Content-Type: text/plain; charset=UTF-8\\n"\n'
LOCALE = "docs/i18n"
JA_GUIDE, JA_INDEX = (f"{LOCALE}/ja/LC_MESSAGES/{name}.po" for name in ("guide", "index"))
ZH_GUIDE = f"{LOCALE}/zh_CN/LC_MESSAGES/guide.po"
FILL = "Fill the kettle with *cold* water, and see :ref:`care` before the first use."
FILL_JA = "ケトルに\\ *冷たい*\\ 水を入れます。初めて使う前に :ref:`care` を見てください。"


def catalog(language, entries, fuzzy=()):
    blocks = (
        "#, fuzzy\n" * (msgid in fuzzy) + f"msgid {escape(msgid)}\nmsgstr {escape(msgstr)}\n"
        for msgid, msgstr in entries.items()
    )
    return "\n".join([HEADER.format(language), *blocks])


def line_of(text, words):
    return text.count("\n", 0, text.index(words)) + 1


GUIDE_JA = {
    "Brewing": "お湯を沸かす",
    FILL: FILL_JA,
    "Switch it on.": "",
    "Wait for the click.": "音を待ちます。",
    "Pour": "注ぐ",
    "Slowly": "ゆっくり",
    "the amount of water": "水の量",
    "Care": "お手入れ",
    "Descale it monthly.": "毎月洗浄します。",
}
_WRAPPED = FILL.replace(", and", ",\nand")
SOURCES = {
    "docs/conf.py": 'project = "Kettle"\nlocale_dirs = ["i18n/"]\nextensions = ["myst_parser"]\n',
    "docs/index.rst": "Kettle\n======\n\n.. toctree::\n   :caption: Contents\n\n"
    "   guide/brew\n   guide/care\n   faq\n",
    "docs/guide/brew.rst": f"Brewing\n=======\n\n{_WRAPPED}\n\n"
    "* Switch it on.\n* Wait for the click.\n\n==== ======\nPour Slowly\n==== ======\n\n"
    ".. py:function:: boil(litres)\n\n   :param litres: the amount of water\n\n::\n\n   kettle.boil(1)\n",
    "docs/guide/care.rst": ".. _care:\n\nCare\n====\n\nDescale it monthly.\n",
    "docs/faq.md": "# Questions\n\nIs it *loud*?\n",
}
CATALOGS = {
    JA_GUIDE: catalog("ja", GUIDE_JA, fuzzy=["Wait for the click."]),
    JA_INDEX: catalog("ja", {"Kettle": "ケトル", "Contents": "目次"}),
    f"{LOCALE}/ja/LC_MESSAGES/faq.po": catalog("ja", {"Is it *loud*?": "音は *大きい* ですか？"}),
    ZH_GUIDE: catalog("zh_CN", {"Brewing": "烧水", "Care": "保养"}),
}
TRANSLATED_SITE = SOURCES | CATALOGS
