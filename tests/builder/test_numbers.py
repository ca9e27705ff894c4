import pytest

from builder.languages.numbers import numbers_in, unmatched


def one_sided(english, translation, language):
    ours, theirs = numbers_in(english, "en"), numbers_in(translation, language)
    return (
        [english[each.start : each.end] for each in unmatched(ours, theirs)],
        [translation[each.start : each.end] for each in unmatched(theirs, ours)],
    )


@pytest.mark.parametrize(
    ("english", "translation", "language"),
    [
        ("A 2-D tensor", "一个二维 Tensor", "zh"),
        ("two tensors", "２ 个 Tensor", "zh"),
        ("both inputs", "两个输入", "zh"),
        ("Applies Conv3D", "三维卷积", "zh"),
        ("twenty-four layers", "二十四层", "zh"),
        ("Default is 1e-5.", "默认值为 0.00001。", "zh"),
        ("Default is -1.", "默认值为－１。", "zh"),
        ("at 0%-100% and 5°-9°", "在 0% 至 100% 和 5° 到 9°", "zh"),
        ("from -100, or 3-5", "从 –100 起，或 3–5", "zh"),
        ("in [0, N-1]", "在 [0, N - 1] 内", "zh"),
        ("10 million rows, 50%", "1000 万行，百分之五十", "zh"),
        ("It rounds, as float32", "四舍五入，十分一致", "zh"),
        ("before 1.0.0", "1.0 之前", "zh"),
        ("In March 2020", "2020 年 3 月", "zh"),
        ("Dec 24, 2020", "24.12.2020", "de"),
        ("On March 5, 2021.", "05.03.2021.", "ru"),
        ("Dec 24, 2020", "24.12.20", "de"),
        ("Dec 24", "am 24.12.", "de"),
        ("December 2020", "12.2020", "pl"),
        ("December 2020", "2020.12", "zh"),
        ("2020-12-24", "2020.12.24", "ko"),
        ("12.24.2020", "2020 年 12 月 24 日", "zh"),
        ("2020.12 or 10.11.", "2020,12 ou 10,11.", "fr"),
        ("151,646", "15 1646", "zh"),
        ("123,456,789", "1,2345,6789", "ja"),
        ("151,646", "151\u2009646", "fr"),
        ("sizes 512 and 1024", "512 1024", "zh"),
        ("3 files", "三つのファイル", "ja"),
        ("25,000 of 120 million", "1億2000万のうち2万5000", "ja"),
        ("10,000 tokens", "1만 토큰", "ko"),
        ("only 3", "3만", "ko"),
        ("two hundred of twenty-five thousand", "25000 个中的 200 个", "zh"),
        ("10000 steps, 1.5 trillion tokens", "1w 步，1.5 万亿个词元", "zh"),
        ("at 3 pm", "15 時に", "ja"),
        ("Python 3.10 costs 1.50", "3.10 版的 Python 售价 1.5", "zh"),
        ("1,000.5 or 0.5", "1\u202f000,5 ou 0,5", "fr"),
        ("10,000 items in 3 files", "10.000 Einträge in drei Dateien", "de"),
        ("the 2nd of 21", "el segundo de veintiuno", "es"),
        ("2 files", "две папки", "ru"),
        ("25 files", "٢٥", "ar"),
        ("Python 3.10 and 1.2.3", "پایتون ۳.۱۰ و ۱.۲.۳", "fa"),
        ("Python 3.10", "Python ৩.১০", "bn"),
        ("1.2.3 has 100,000 of 12,345,678.5", "१.२.३ में 1,00,000, १,२३,४५,६७८.५", "hi"),
        ("2.5 of 10,000, or 0.5", "٢٫٥ من ١٠٬٠٠٠ أو ٥٠٪", "ar"),
        ("2.5 and 3/4", "۲/۵ و ۳/۴", "fa"),
        ("7 billion", "7000 millones", "es"),
        ("7,000,000,000 and 20,000", "7 mil millones y 20 mil", "es"),
        ("1,500,000 and 3,000", "1,5 миллионами и 3 тыс.", "ru"),
        ("7 billion and 200,000", "700 करोड़ और 2 लाख", "hi"),
        ("7 billion", "7000 melóns", "xx"),
        ("1.5 hours", "90 分钟", "zh"),
        ("48 hours or 500 ms", "两天或 0.5 秒", "zh"),
        ("1.5 hours and 2 GB", "90 Minuten und 2048 MB", "de"),
        ("In 2020, about 5", "ב-2020, כ-5", "he"),
        ("[1,2,3] in 3.11.2", "[1, 2, 3] 3.11.2", "xx"),
    ],
)
def test_a_number_is_the_same_however_it_is_written(english, translation, language):
    assert one_sided(english, translation, language) == ([], [])


@pytest.mark.parametrize(
    ("english", "translation", "language", "expected"),
    [
        ("A 2-D tensor", "三维 Tensor", "zh", (["2"], ["三"])),
        ("one-dimensional", "２ 维", "zh", (["one"], ["２"])),
        ("two ways", "3 种方式", "zh", (["two"], ["3"])),
        ("Default: -1", "默认值为 1", "zh", (["-1"], ["1"])),
        ("Dec 24, 2020", "25.12.2020", "de", (["24"], ["25"])),
        ("151,646", "15 1647", "zh", (["151,646"], ["15 1647"])),
        ("version 2024.1.2", "2024.2.1", "zh", (["2024.1.2"], ["2024.2.1"])),
        ("version 1.2.10", "2.1.10", "de", (["1.2.10"], ["2.1.10"])),
        ("a 3x3 kernel", "3x5 的卷积核", "zh", ([], ["5"])),
        ("1,200 of [1,2]", "1 300 de [1,3]", "de", (["1,200", "2"], ["1 300", "1,3"])),
        ("7 billion", "7 亿", "zh", (["7"], ["7"])),
        ("7 billion", "700 millones", "es", (["7"], ["700"])),
        ("7 billion", "8000 melóns", "xx", (["7"], ["8000"])),
        ("1,000 files", "100 fichiers", "fr", (["1,000"], ["100"])),
        ("Python 3.10", "Python ۳.۱", "fa", (["3.10"], ["۳.۱"])),
        ("1.5 hours", "80 分钟", "zh", (["1.5"], ["80"])),
        ("Python 3.10", "Python 3.1", "zh", (["3.10"], ["3.1"])),
        ("Python 3.12", "Python3.11が必要", "ja", (["3.12"], ["3.11"])),
        ("three days", "五天", "zh", (["three"], ["五"])),
        ("three ways", "四つの方法", "ja", (["three"], ["四"])),
        ("New in 3.11.2", "3.11.3 で追加", "ja", (["3.11.2"], ["3.11.3"])),
        ("0.5 in three steps", "0,25 en quatre étapes", "fr", (["0.5", "three"], ["0,25", "quatre"])),
    ],
)
def test_a_number_that_differs_is_found_on_both_sides(english, translation, language, expected):
    assert one_sided(english, translation, language) == expected


@pytest.mark.parametrize(
    "text", ["1" * 5000, "1.2.3e5,.5 1e999", "1," * 3000, "九" * 500, "1'000,1e5", ".5.5"]
)
def test_odd_digits_are_read_without_an_error(text):
    assert numbers_in(text, "zh")
    assert unmatched(numbers_in(text, "de"), numbers_in(text, "de")) == []
