"""The checks on a catalog's entries, beyond the rules' own examples."""

import pytest

from tests.support.entries import ERROR, HINT, WARNING, entry, found

FAULTS = [
    ("rst", "Retry 5 times, every 5 seconds.", "重试 5 次，每五分钟一次。", "entry-number", WARNING),
    ("rst", "Call :func:`open`.", "调用 :func:`opne`。", "entry-reference", WARNING),
    ("rst", "Call :func:`open`.", "调用 :meth:`open`。", "entry-reference", WARNING),
    ("rst", "Call :func:`open`.", "调用 open。", "entry-reference", WARNING),
    ("rst", "Call it.", "调用 :func:`open`。", "entry-reference", WARNING),
    ("rst", "It is slow [#slow]_.", "它很慢。", "entry-reference", WARNING),
    ("rst", "It is slow [1]_.", "它很慢 [2]_。", "entry-reference", ERROR),
    ("rst", "Get |name| now.", "获取 |名称| 吧。", "entry-reference", ERROR),
    ("rst", "Get |name| now.", "获取|name|吧。", "glued-markup", ERROR),
    ("rst", "See Python_.", "请看 Python。", "entry-reference", WARNING),
    ("rst", "See `it <https://a.org/x>`_.", "请看 `它 <https://a.org/y>`_。", "entry-link", WARNING),
    ("rst", "See `it <https://a.org/x>`_.", "请看 `它 <https://a.org/zh/x>`_。", "entry-link", HINT),
    ("rst", "See `it <https://a.org/x>`_.", "请看 `它 <https://a.org/x>`。", "malformed-link", ERROR),
    ("rst", "See `it <https://a.org/x>`_.", "请看[它](https://a.org/x)。", "markdown-in-rst", ERROR),
    ("rst", "It gives ``True``.", "它返回 ``False``。", "entry-literal", WARNING),
    ("rst", "It gives ``True``.", "它返回真。", "entry-literal", WARNING),
    ("rst", "It gives ``True``.", "它返回 True。", "entry-literal", HINT),
    ("rst", "It gives ``True``.", "它返回 ``True`。", "unclosed-markup", ERROR),
    ("rst", "It gives ``True``.", "它返回``True``。", "glued-markup", ERROR),
    ("rst", "It is :math:`x^2`.", "它是 :math:`x^3`。", "entry-literal", WARNING),
    ("rst", "See :ref:`a`.", "请看 :ref：`a`。", "mistyped-role", ERROR),
    ("rst", "*n* is given.", "*n*已给出。", "glued-emphasis", ERROR),
    ("rst", "It is done.", " 完成了。", "entry-not-shown", ERROR),
    ("rst", "First, do it.", "1. 去做。", "entry-not-shown", ERROR),
    ("rst", "It is done.", "完成了。\n", "catalog-syntax", ERROR),
    ("rst", "It takes a 2-D array.", "它接受三维数组。", "entry-number", WARNING),
    ("rst", "Hello {name}.", "你好 {名字}。", "entry-placeholder", WARNING),
    ("rst", "It needs Python 3.10.", "它需要 Python 3.1。", "entry-number", WARNING),
    ("rst", "Go to https://a.org/b for it.", "请访问 https://a.org/b获取。", "entry-link", WARNING),
    ("md", "It is _very_ cold.", "它_非常_冷。", "glued-emphasis", ERROR),
    ("md", "It is __very__ cold.", "它 __非常__冷。", "glued-emphasis", ERROR),
    ("md", "See {ref}`install`.", "请看 {ref}`安装`。", "entry-reference", ERROR),
    ("md", "It is slow[^a].", "它很慢。", "entry-reference", WARNING),
    ("md", "Get {{ name }}.", "获取 {{ 名称 }}。", "entry-reference", ERROR),
    ("md", "See [the guide][guide].", "请看[指南] [guide]。", "entry-reference", ERROR),
    ("md", "See [the guide][guide].", "请看[指南][guide]。", "entry-reference", ERROR),
    ("md", "See [guide][].", "请看[指南][]。", "entry-reference", ERROR),
    ("md", "See [the guide][guide].", "请看指南。", "entry-link", WARNING),
    ("md", "See [it](https://a.org/x).", "请看[它] (https://a.org/x)。", "entry-link", ERROR),
    ("md", "See [it](#setup).", "请看[它](#设置)。", "entry-link", WARNING),
    ("md", "See <https://a.org/x>.", "请看网站。", "entry-link", WARNING),
    ("md", "Run `make all`.", "运行 `make al`。", "entry-literal", WARNING),
    ("md", "**Note:** it is.", "**注意：**它是。", "glued-markup", ERROR),
    ("md", "It is.", '它<img src="x" onerror="y">是。', "entry-tag", WARNING),
    ("md", "It is.", "它是 <script>x()</script>。", "entry-tag", WARNING),
    ("md", 'See [it](https://a.org "T").', "请看[它](https://a.org “T”)。", "entry-link", ERROR),
    ("md", "See [it](https://a.org/c) here.", "请看[它](https://a.org/c 这里。", "entry-link", ERROR),
    ("md", "See [it](https://a.org/c).", "请看它](https://a.org/c)。", "entry-link", ERROR),
    ("md", "See [it](https://a.org/c).", "请看[](https://a.org/c)。", "entry-link", ERROR),
    ("md", "See ![it](l.png).", "请看！[它](l.png)。", "entry-link", ERROR),
    ("rst", "Write to help@python.org.", "请写信给 help@pyhton.org。", "entry-link", WARNING),
    ("rst", "Write to help@python.org.", "请写信给 docs-zh@python.org。", "entry-link", HINT),
    ("rst", "Write to help-en@acme.org.", "请写信给 help-zh@acme.org。", "entry-link", HINT),
    ("rst", "Write to first.last@acme.org.", "请写信给 prénom@société.fr。", "entry-link", HINT),
    ("md", "Write to <help@python.org>.", "请写信给我们。", "entry-link", WARNING),
    ("rst", "See :numref:`Figure %s <f>`.", "请看 :numref:`图 <f>`。", "entry-reference", ERROR),
    ("rst", "It is **very** cold.", "它 ** 非常 ** 冷。", "glued-emphasis", ERROR),
    ("md", "It is *very* cold.", "它 * 非常 * 冷。", "glued-emphasis", ERROR),
    ("md", "Use the *x* option.", "在这里*「x」*使用。", "glued-emphasis", ERROR),
    ("rst", "It takes two lines.", "第一行\n CPU 第二行。", "entry-not-shown", ERROR),
    ("md", "It takes two lines.", "第一行。\n- 第二行。", "entry-not-shown", ERROR),
    ("md", "It is a target", "(目标)=", "entry-not-shown", ERROR),
    ("rst", "The limit is 10 MB.", "上限是 10 GB。", "entry-number", WARNING),
    ("rst", "Wait 10 seconds.", "等待 10 分钟。", "entry-number", WARNING),
    ("rst", "The range is [0, 1).", "范围是 [0, 1]。", "entry-number", WARNING),
    ("rst", "It has two inputs.", "它有三个输入。", "entry-number", HINT),
    ("rst", "It grew in the 1990s.", "它在 80 年代发展。", "entry-number", WARNING),
    ("rst", "In the 1990s it had 15 users.", "它在 90 年代有 50 个用户。", "entry-number", WARNING),
    ("rst", "It grew in the 1990s.", "它在 1890 年代发展。", "entry-number", WARNING),
    ("rst", "Use int32 here.", "这里使用 int64。", "entry-number", WARNING),
    ("rst", "It runs in 12 processes.", "它以 16 进程运行。", "entry-number", WARNING),
    ("rst", "Call :func:`open`.", "调用 :METH:`open`。", "entry-reference", WARNING),
    ("rst", "Call :c:func:`fire`.", "调用 :func:`fire`。", "entry-reference", WARNING),
    ("rst", "Call :c:func:`!fire`.", "调用 :func:`!fire`。", "entry-reference", HINT),
    ("rst", "Call :c:func:`!fire`.", "调用 :fnuc:`!fire`。", "entry-reference", WARNING),
    ("rst", "Use Kiln |nbsp| Pro.", "使用 Kiln\u00a0Pro。", "entry-reference", HINT),
    ("rst", "Use Kiln |edition| now.", "使用 Kiln。", "entry-reference", WARNING),
    ("rst", "See `it <https://a.org/x>`_.", "请看 `它 <http://a.org/x>`_。", "entry-link", HINT),
    ("rst", "See `it <https://a.org/x>`_.", "请看 `它 <http://a.org/y>`_。", "entry-link", WARNING),
    ("rst", "It gives ``(w, h)``.", "它返回 (w,h)。", "entry-literal", HINT),
    ("rst", "It gives ``(w, h)``.", "它返回 (h,w)。", "entry-literal", WARNING),
    ("rst", "Use ``a + b`` or ``a+b``.", "使用 ``a+b``。", "entry-literal", WARNING),
    ("md", "Read `Getting Started` first.", "先读“入门”。", "entry-literal", HINT),
    ("md", "Run `make clean` first.", "先清理。", "entry-literal", WARNING),
    ("rst", "A ``Kiln`` makes ``Kilns``.", "``Kiln`` 会生成 ``Kiln``。", "entry-literal", HINT),
    ("rst", "Use ``arg`` or ``args``.", "使用 ``arg`` 或 ``arg``。", "entry-literal", WARNING),
    ("md", "It is <u>hot</u> now.", "它现在<u>很热。", "entry-tag", WARNING),
    ("md", "Cool it. Open `a`.", "冷却。\n打开 `a`。", "stray-space", WARNING),
    (
        "rst",
        "`A <a.html>`_, `B <b.html>`_.",
        "`这里 <a.html>`_、`这里 <b.html>`_。",
        "entry-not-shown",
        ERROR,
    ),
    ("rst", "`A <a_>`_, `B <b_>`_.", "`这里 <a_>`_、`这里 <b_>`_。", "entry-not-shown", WARNING),
    ("rst", "See `Kiln`__ and `Oven`__.", "见 `Oven`__ 和 `Kiln`__。", "entry-reference", ERROR),
    ("md", "See [it](https://a.org/c).", "请看[它(https://a.org/c)。", "entry-link", ERROR),
    ("md", "See [it](https://a.org/c).", "请看[它]https://a.org/c 吧。", "entry-link", ERROR),
    ("rst", "See `it <https://a.org/x>`_.", "请看 `它 <https://a.org/x。>`_。", "entry-link", WARNING),
    ("md", "Use **this** and **that**.", "使用 **这个和**那个**。", "glued-emphasis", ERROR),
    ("md", "Use **this**.", "使用 **这个。", "glued-emphasis", ERROR),
    ("md", "Dear users.", "Nutzer*innen 和 Admin*innen。", "glued-emphasis", WARNING),
    ("rst", "Use A & B.", "使用 A &amp; B。", "entry-tag", WARNING),
    ("rst", "Use it.", "使用<b>它</b>。", "entry-tag", WARNING),
]


@pytest.mark.parametrize(("suffix", "msgid", "msgstr", "rule", "severity"), FAULTS)
def test_one_fault_gives_one_finding_on_its_translation(suffix, msgid, msgstr, rule, severity):
    findings = found(entry("Fine.", "很好。", suffix) + entry(msgid, msgstr, suffix))
    assert [(each.rule, each.severity, each.line) for each in findings] == [(rule, severity, 11)]


SOUND = [
    ("md", "It takes two lines.", "First line,\n second line."),
    ("rst", "It grew in the 1990s.", "它在 20 世纪 90 年代发展。"),
    ("rst", "The *n*\\ th item.", "第 *n*:sup:`th` 项。"),
    ("rst", ":class:`A` and :func:`b`.", ":func:`b` 和 :class:`A`。"),
    ("rst", "See :ref:`install`.", "参见\\ :ref:`安装说明 <install>`。"),
    ("rst", "An :term:`iterable`.", "一个 :term:`可迭代对象`。"),
    ("rst", "An :term:`iterable`.", "一个 :term:`可迭代对象 <iterable>`。"),
    ("rst", "See `the guide`_.", "参见 `指南`_。"),
    ("rst", "See `the guide`_.", "参见 `指南 <the guide_>`_。"),
    ("rst", "Press :guilabel:`Save`.", "按 :guilabel:`保存`。"),
    ("rst", "See :ref:`a`.", "参见 :ref:`b`。#noqa"),
    ("rst", "For example::", "例如::"),
    ("rst", "For example::", "例如： ::"),
    ("rst", "It has two parts and is 2-D.", "它有 2 个部分，是二维的。"),
    ("rst", "It takes 15--16 digits.", "它需要 15 到 16 位。"),
    ("rst", "It is 100% sure.", "这是 100% 确定的。"),
    ("rst", "It takes *args.", "它接受 *args。"),
    ("rst", "1. Install", "1. 安装"),
    ("rst", "x = f(*a)  # one,two", "x = f(*a)  # 一,二"),
    ("rst", 'if x:\n    print("a")', 'if x:\n    print("甲,b")'),
    ("md", "Use `rows[0][1]` or rows[0][1].", "使用 `rows[0][1]`。"),
    ("md", "See [it](a.md) and {doc}`b`.", "参见 {doc}`乙 <b>` 和[它](a.md)。"),
    ("rst", "Use 3.1 or 3.10.", "使用 3.10 或 3.1。"),
    ("rst", "It has 151,646 tokens.", "它有 15 1646 个词元。"),
    ("rst", "It came out on Dec 24, 2020.", "它发布于 24.12.2020。"),
    ("rst", "It takes 0.50 s.", "它需要 0.5 秒。"),
    ("md", "It is _very_ cold in a_b and c_d.", "在 a_b 和 c_d 中，它 _非常_ 冷。"),
    ("md", "See [the guide][guide].", "请看[指南](https://a.org)。"),
    ("md", "Match [a-z][a-z] or [optional] rows[one][two].", "匹配 [a-z][a-z] 或[可选] rows[one][two]。"),
    ("rst", "greet(name, age)", "greet(名字, 年龄)"),
    ("rst", "It came out on March 5, 2024.", "它发布于 2024.3.5。"),
    ("rst", "It starts at 3:30 PM.", "它在 15:30 开始。"),
    ("rst", "It is (1, 2) or 60 seconds in UTF-8.", "它是 [1, 2] 或 1 分钟，使用 UTF8。"),
    ("rst", "See :numref:`Figure %s <f>`.", "请看 :numref:`图 {number} <f>`。"),
    ("md", "Write to <help@python.org>.", "请[写信](mailto:help@python.org)。"),
    ("md", "See [it](https://a.org/c).", "请看 https://a.org/c 的说明。"),
    ("md", "See [![it](l.png)](l.png).", "请看[![它](l.png)](l.png)。"),
    ("md", "**Shape** is N x C x H.", "**形状**为 N * C * H。"),
    ("rst", "Write to docs@python.org.", "请写信给 `团队 <docs@python.org>`_。"),
    ("md", "See [the API](inv:python://x).", "请看[](inv:python://x)。"),
    ("rst", "Model 720 processes run here.", "720 进程在此运行。"),
    ("rst", "Give it in hexadecimal, in 4 digits.", "用 16 进制给出，共 4 位。"),
    ("rst", "See :ref:`a` and :py:func:`b`.", "参见 :Ref:`a` 和 :PY:func:`b`。"),
    ("md", "Cool it.  \nOpen `a`.", "冷却。  \n打开 `a`。"),
    ("rst", "`A <a.html>`_, `B <b.html>`_.", "`这里 <a.html>`_、`这里 <b.html>`__。"),
    ("rst", "See `the kiln`__ and `the oven`__.", "见 `窑`__ 和 `炉`__。"),
    ("rst", "Use ``a - 1`` or ``f(a, b)`` or :math:`a b`.", "使用 ``a-1`` 或 ``f(a,b)`` 或 :math:`ab`。"),
    (
        "rst",
        "Use ``<br />``, ``a -> b``, ``x -= 1``, ``a/b``.",
        "用 ``<br/>``、``a->b``、``x-=1``、``a / b``。",
    ),
    ("rst", "See `docs`__ and `manual`__.", "见 `manual`__ 和 `manual`__。"),
    ("md", "Use _this_.", "使用 un*glaub*lich。"),
    ("rst", "Write &amp; for it.", "把它写作 &amp;。"),
    ("html", "Go to the *next page", "前往*下一页"),
]


@pytest.mark.parametrize(("suffix", "msgid", "msgstr"), SOUND)
def test_a_sound_translation_gives_none(suffix, msgid, msgstr):
    assert found(entry(msgid, msgstr, suffix)) == []


@pytest.mark.parametrize(
    ("source", "own", "severity"),
    [
        ("``pip install foo``", "``pip uninstall foo``", WARNING),
        ("``max_size``", "``min_size``", WARNING),
        ("``os.path.join``", "``os.path.split``", WARNING),
        ("``int``", "``str``", WARNING),
        ("``install``", "``uninstall``", WARNING),
        ("``pip install package``", "``pip install paquete``", HINT),
        ("``set value``", "``set valor``", HINT),
        ("``git add <change>``", "``git add <parte>``", HINT),
        ("``kill SIGNAL``", "``kill SIGN``", HINT),
        ("``red``", "``rot``", HINT),
        ("``*part``", "``*parte``", HINT),
        ("``(tuple, n)``", "``(tupla, n)``", HINT),
        ("``stat``", "``state``", WARNING),
        ("``example.txt``", "``exemple.txt``", HINT),
        ("``example.txt``", "``exampel.txt``", WARNING),
        ("``os.name``", "``os.nome``", WARNING),
        ("``All done.``", "``¡Listo!``", HINT),
        ("``.fire()``", "``fire()``", HINT),
        ("``.kilnrc``", "``kilnrc``", WARNING),
        ("``line``", "``linee``", WARNING),
        ("``--port``", "``--porto``", WARNING),
        ("``os.link``", "``os.linko``", WARNING),
        ("``format``", "``forma``", WARNING),
        ("``row.index``", "``row.indice``", HINT),
        ("``row.append``", "``row.truncate``", WARNING),
        ("``'glaze'``", '``"glaze"``', HINT),
        ("``'glaze'``", "``\u2018glaze\u2019``", WARNING),
        ("``'glaze'``", "``'glaze``", WARNING),
        ("``'glaze'``", "``glaze``", WARNING),
        ("``'glaze``", "``'glaze'``", HINT),
        ("``'$HOME'``", '``"$HOME"``', WARNING),
        ('``{"ab": 1}``', "``{'ab': 1}``", WARNING),
        ("``rm -r ./out``", "``rm -r . /out``", WARNING),
        ("``pip install --user a``", "``pip install -- user a``", WARNING),
        ("``pip install a``", "``pip installa``", WARNING),
        ("``ls -l``", "``ls - l``", WARNING),
        ("``ls -l``", "``ls-l``", WARNING),
        ("``cd docs/api``", "``cd docs / api``", WARNING),
        ("``-m pip``", "``-m venv``", WARNING),
        ("``true``", "``false``", WARNING),
        ("``start()``", "``stop()``", WARNING),
        ("``GET``", "``POST``", WARNING),
        ("``--out /path/to/model``", "``--out /ruta/al/modelo``", HINT),
        ("``--out a --quiet``", "``--out a --callado``", WARNING),
        ("``fire()``", "``fire``", HINT),
        ("``fire(now)``", "``fire``", WARNING),
        ("https://docs.python.org/3/", "https://docs.pyhton.org/3/", WARNING),
        ("https://docs.python.org/3/", "https://docs.pyhton.org/es/3/", WARNING),
        ("https://docs.python.org/3/", "https://docs.python.org/es/3/", HINT),
        ("https://en.wikipedia.org/wiki/Tea", "https://es.wikipedia.org/wiki/Te", HINT),
        ("https://www.amazon.com/", "https://amazon.com.mx/", HINT),
        ("https://www.google.com/", "https://www.google.es/", HINT),
    ],
)
def test_in_a_latin_script_other_code_is_told_from_translated_code(source, own, severity):
    findings = found(entry(f"Use {source} now.", f"Usa {own} ahora."), "es")
    assert [each.severity for each in findings] == [severity]


def test_a_command_may_be_joined_with_an_option_that_the_source_gives_it():
    def severities(own):
        return {each.severity for each in found(entry("Pass `-q` to `make`.", f"运行 `{own}`。", "md"))}

    assert severities("make -q") == {HINT}
    assert WARNING in severities("make -j")


@pytest.mark.parametrize(
    ("msgid", "msgstr", "severity"),
    [
        ("It is <u>hot</u> now.", "它现在很热。", HINT),
        ("It is 10<sup>3</sup> now.", "它现在是 10 和 3。", WARNING),
        ("In `f[1]`, `kiln` is hot.", "在 f[1] 中，`窑` 很热。", HINT),
    ],
)
def test_what_has_only_lost_its_font_gets_hints(msgid, msgstr, severity):
    assert [each.severity for each in found(entry(msgid, msgstr, "md"))] == [severity] * 2


@pytest.mark.parametrize(("own", "rules"), [("2,5e-7", []), ("2,5e-8", ["entry-number"])])
def test_a_number_with_an_exponent_may_have_a_decimal_comma(own, rules):
    assert [each.rule for each in found(entry("It is 2.5e-7 now.", f"Ahora es {own}."), "es")] == rules


@pytest.mark.parametrize("language", ["sr@latin", "sr_Latn", "sr"])
def test_serbian_in_latin_letters_is_not_misspelt_english(language):
    assert found(entry("Install the package on the system.", "Instalirajte paket na sistem."), language) == []


def test_spelling_is_checked_only_of_english_words_that_the_translator_typed():
    assert found(entry("An example of the language.", "Un exemple du langage."), "fr") == []
    assert found(entry("It is an exmaple.", "这是 exmaple。")) == []
    assert [each.rule for each in found(entry("It is an example.", "这是 exmaple。"))] == ["misspelt-word"]


@pytest.mark.parametrize(
    ("language", "msgstr", "added", "is_certain"),
    [
        ("de", "Nimm ``pkg``in den Code.", " ", False),
        ("es", "Este ``pkg``es un paquete.", " ", False),
        ("ru", "Возьмите``pkg`` в код.", " ", False),
        ("de", "Nimm zwei ``pkg``s dazu.", "\\\\ ", True),
        ("tr", "Bunun için ``pkg``yi al.", "\\\\ ", True),
        ("zh_CN", "使用 ``pkg``_ 即可。", "\\\\ ", False),
    ],
)
def test_a_fix_does_not_join_markup_to_the_next_word(language, msgstr, added, is_certain):
    [glued] = [each for each in found(entry("Use ``pkg``.", msgstr), language) if each.rule == "glued-markup"]
    assert [edit.text for edit in glued.fix or glued.suggestion] == [added]
    assert bool(glued.fix) == is_certain
