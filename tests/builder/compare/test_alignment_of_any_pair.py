from itertools import permutations

import lxml.html
import pytest

from builder.compare.alignment import align
from builder.languages import language_named

PARAGRAPHS = {
    "en": [
        "The configuration is read from the current directory when the server starts.",
        "Set <code>workers</code> to the number of cores.",
        "Each request is given up after 30 seconds, and the client has to send it again from the beginning.",
        "That is all.",
        "The documentation of the <code>cache</code> module describes how memory is used.",
    ],
    "pt_BR": [
        "A configuração é lida do diretório atual quando o servidor é iniciado.",
        "Defina <code>workers</code> como o número de núcleos.",
        "Cada requisição é abandonada após 30 segundos, e o cliente tem de enviá-la de novo desde o início.",
        "É só isso.",
        "A documentação do módulo <code>cache</code> descreve como a memória é usada.",
    ],
    "ja": [
        "設定はサーバーの起動時に現在のディレクトリから読み込まれます。",
        "<code>workers</code> にはコア数を指定します。",
        "各リクエストは 30 秒で打ち切られ、クライアントは最初から送り直す必要があります。",
        "以上です。",
        "メモリの使い方は <code>cache</code> モジュールの文書で説明しています。",
    ],
    "ko": [
        "설정은 서버가 시작될 때 현재 디렉터리에서 읽습니다.",
        "<code>workers</code>를 코어 수로 지정하세요.",
        "각 요청은 30초 뒤에 중단되며 클라이언트는 처음부터 다시 보내야 합니다.",
        "이것이 전부입니다.",
        "<code>cache</code> 모듈 문서는 메모리 사용 방식을 설명합니다.",
    ],
    "ar": [
        "تُقرأ الإعدادات من المجلد الحالي عند بدء تشغيل الخادم.",
        "اضبط <code>workers</code> على عدد الأنوية.",
        "يُلغى كل طلب بعد 30 ثانية، ويجب على العميل أن يرسله مرة أخرى من البداية.",
        "هذا كل شيء.",
        "يشرح توثيق الوحدة <code>cache</code> كيفية استخدام الذاكرة.",
    ],
    "zh_CN": [
        "服务器启动时会从当前目录读取配置。",
        "请把 <code>workers</code> 设为核心数。",
        "每个请求在 30 秒后会被放弃，客户端必须从头重新发送。",
        "就是这些。",
        "<code>cache</code> 模块的文档说明了内存的使用方式。",
    ],
}


def matches(locales, *pages):
    """The ids of the blocks that are matched."""
    aligned = align(*pages, tuple(map(language_named, locales)))
    left, right = (
        {each.get("data-pair"): each.get("id") for each in root.iterfind(".//*[@data-pair]")}
        for root in (lxml.html.fragment_fromstring(page, "div") for page in aligned)
    )
    return [(left[pair], right[pair]) for pair in left]


def page(paragraphs, without=None):
    return "".join(f'<p id="{at}">{text}</p>' for at, text in enumerate(paragraphs) if at != without)


@pytest.mark.parametrize("locales", list(permutations(PARAGRAPHS, 2)), ids="-".join)
def test_a_paragraph_that_one_language_lacks_stays_alone_and_the_rest_are_matched(locales):
    for missing in (1, 2):
        pages = page(PARAGRAPHS[locales[0]], missing), page(PARAGRAPHS[locales[1]])
        assert matches(locales, *pages) == [(str(at), str(at)) for at in range(5) if at != missing]


@pytest.mark.parametrize(
    ("locales", "one", "others"),
    [
        (
            ("pt_BR", "en"),
            "A instalação é automática.",
            ["Nobody has to pay for it.", "Its installation is automatic."],
        ),
        (("zh_TW", "ja"), "安全性與互換性", ["導入の手順です", "安全性と互換性について"]),
        (
            ("uk", "ru"),
            "Параметри конфігурації сервера",
            ["Что нужно знать перед началом", "Параметры настройки для сервера"],
        ),
        (("en", "zh_CN"), "The default shape.", ["请先阅读这里。", "默认的形状是这样。"]),
    ],
)
def test_related_words_and_the_glossary_decide_where_no_name_does(locales, one, others):
    assert matches(locales, page([one]), page(others)) == [("0", "1")]
    assert matches(locales, page([one]), page(others[::-1])) == [("0", "0")]


def test_an_api_pages_sections_are_known_by_the_names_that_sphinx_gives_them():
    def api_page(*sections):
        fields = "".join(
            f'<dt id="{role}">{name}:</dt><dd><p id="{role}-text">{text}</p></dd>'
            for role, name, text in sections
        )
        return f'<dl><dt class="sig" id="sig">scale(x)</dt><dd><dl class="field-list">{fields}</dl></dd></dl>'

    japanese = api_page(("raises", "例外", "値が負のとき。"), ("returns", "戻り値", "拡大した値。"))
    english = api_page(
        ("returns", "Returns", "The scaled value."), ("raises", "Raises", "If it is negative.")
    )
    found = matches(("ja", "en"), japanese, english)
    assert len(found) == 5
    assert all(left == right for left, right in found)


def test_a_name_and_its_version_match_with_or_without_a_space_between():
    english = page(["Run <code>pip install kettle</code> in a new folder.", "It needs Python 3.11."])
    japanese = ["新しい場所で <code>pip install kettle</code> を実行します。", "Python3.11が必要です。"]
    found = matches(("en", "ja"), english, page([*japanese, "設定は,あとで変更できます(任意).", "nowhere"]))
    assert found == [("0", "0"), ("1", "1")]
