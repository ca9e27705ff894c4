"""A guide against its English twin, in any language."""

from dataclasses import replace

import pytest

from builder.pipeline import DriftStatus, Pipeline, site_drift
from builder.profiles import LanguageSettings, load_profile

ENGLISH = """# Firing

Heat the kiln to 1,200 degrees in three steps.

Each step takes 0.5 hours with `slow_ramp`.

```{warning}
The door is hot.
```

## Glazes

| Glaze | Cone |
|---|---|
| Celadon | 10 |
| Raku | 6 |

- Stir it.
- Dip the pot.
- Let it dry.
"""
FRENCH = """# Cuisson

Chauffez le four à 1 200 degrés en 3 étapes.

Chaque étape dure 0,5 heure avec `slow_ramp`.

```{warning}
La porte est chaude.
```

## Émaux

| Émail | Cône |
|---|---|
| Céladon | 10 |
| Raku | 6 |

- Remuez-le.
- Trempez le pot.
- Laissez sécher.
"""


@pytest.fixture
def found(lint):
    languages = {code: LanguageSettings(suffix=f"_{code}") for code in ("en", "fr")}
    profile = replace(load_profile("sphinx"), languages=languages, detect_languages=False)

    def findings(text):
        every = lint(
            text, "docs/kiln_fr.md", {"docs/kiln_en.md": ENGLISH, "docs/conf.py": ""}, profile=profile
        )
        return [(each.rule, each.severity.value, each.line) for each in every]

    return findings


@pytest.fixture
def compared(lint):
    def findings(english, language, text):
        languages = {code: LanguageSettings(suffix=f"_{code}") for code in ("en", language)}
        profile = replace(load_profile("sphinx"), languages=languages, detect_languages=False)
        files = {"docs/kiln_en.md": f"# Kiln\n\n{english}\n", "docs/conf.py": ""}
        every = lint(f"# Kiln\n\n{text}\n", f"docs/kiln_{language}.md", files, profile=profile)
        return [each for each in every if each.rule.startswith("drift-")]

    return findings


OPEN, NOTE = "Open the door slowly.\n\n", "**Note:** It is hot."


def row(cell):
    return f"| A | B |\n|---|---|\n| `lid` | {cell} |"


@pytest.mark.parametrize(
    ("english", "language", "text"),
    [
        (OPEN + NOTE, "fr", "Ouvrez la porte lentement.\n\n**Remarque :** Elle est chaude."),
        (f"{OPEN}> {NOTE}", "ja", "ドアをゆっくり開けます。\n\n> **メモ:** 熱いです。"),
        (OPEN + NOTE, "zh", "慢慢打开门。\n\n说明：很烫。"),
        ("Note that it is hot.", "fr", "Sachez qu'elle est chaude."),
        (OPEN + "```text\nWARNING: hot\n```", "zh", "慢慢打开门。\n\n```text\n很烫\n```"),
        (OPEN + "```{tip}\nHot.\n```", "zh", "慢慢打开门。\n\n```{admonition} 小心\n很烫。\n```"),
        ("It is in the range [0.0, 1.0).", "zh", "取值范围是 [0，1）。"),
        ("Pass (2, 3) to it.", "zh", "传入 [2, 3]。"),
        ("Edit `docs/en/app.yaml` for it.", "zh", "为此编辑 `docs/cn/app.yaml`。"),
        ("Call `kiln.io.load` to start.", "zh", "调用 `load` 以开始。"),
        ("It takes 1.5 hours.", "zh", "需要 90 分钟。"),
        ("It takes 4 GB for 30 seconds.", "zh", "占用 4 GiB，持续 30 秒钟。"),
        ("Split the second dimension.", "zh", "切分第 1 维。"),
        ("Split the second dimension.", "zh", "切分第二维。"),
        ("Split the second dimension.", "zh", "沿 axis=1 切分。"),
        ("The first two beat the third.", "zh", "前两种优于第三种。"),
        ("It must not be less than 0.", "zh", "必须大于或等于 0。"),
        ("It fails if x <= 0.", "zh", "必须满足 0 < x。"),
        ("It has one item between them.", "zh", "两个之间有一项。"),
        ("Default: empty.", "zh", "默认值为 None。"),
        ("Keep the default settings.", "zh", "默认使用 Kiln。"),
        ("Default: mean.", "zh", "默认值为 'mean'。"),
        (row("None"), "zh", row("无")),
        (row("null"), "zh", row("None")),
        (row("true"), "ja", row("`True`")),
        ('It prints "done" then.', "fr", 'Il affiche alors "fini".'),
        ("None of them is `True`.", "zh", "它们都不是 `True`。"),
        ("- `lid` is `True`\n- `tap` is `False`", "zh", "- `tap` 是 `False`\n- `lid` 是 `True`"),
        ("Use fp16 or float32.", "zh", "使用 float16 或 fp32。"),
    ],
)
def test_another_way_to_say_the_same_draws_nothing(compared, english, language, text):
    assert compared(english, language, text) == []


@pytest.mark.parametrize(
    ("english", "language", "text", "expected"),
    [
        (OPEN + NOTE, "ko", "문을 천천히 여세요.", "note warning"),
        (OPEN + "```{admonition} Careful\nHot.\n```", "zh", "慢慢打开门。", "note warning"),
        (OPEN + "- Stir.\n- Dip.", "zh", "慢慢打开门。", "item hint"),
        ("It is `True` by default.", "ja", "デフォルトは `False` です。", "number warning"),
        ("It is in the range [0, 1).", "zh", "取值范围是 [0, 1]。", "number warning"),
        ("Its shape is [N, C, H, W].", "zh", "其形状为 [N, H, W, C]。", "number hint"),
        ("Pass `--dry-run` to see.", "zh", "传入 `--dry-ran` 查看。", "name warning"),
        ("Edit `conf/app.yaml` for it.", "zh", "为此编辑 `conf/main.yaml`。", "name hint"),
        ("Call `kiln.io.load` to start.", "zh", "调用 `kiln.nn.load` 以开始。", "name hint"),
        ("Call `DataLoader` to start.", "zh", "调用 `Dataloader` 以开始。", "name hint"),
        ("Default: True.", "zh", "默认情况下为 False。", "number warning"),
        ("Default: True.", "zh", "默认值为 False 表示不保留。", "number warning"),
        ("Default: mean.", "zh", "默认值为 sum。", "number warning"),
        ("Default is 'mean'.", "zh", "默认设置为 sum。", "number warning"),
        ("Split the second dimension.", "zh", "切分第三维。", "number warning"),
        ("Read the second line.", "zh", "读取第三行。", "number hint"),
        ("A list with one element.", "zh", "有两个元素的列表。", "number hint"),
        ("A list with two elements.", "zh", "有一个元素的列表。", "number hint"),
        ("It must be greater than 0.", "zh", "必须小于 0。", "number hint"),
        ("It must be > 0.", "zh", "必须 >= 0。", "number hint"),
        ("Wait 30 seconds.", "zh", "等待 30 分钟。", "number warning"),
        ("Wait 30 seconds.", "fr", "Attendez 30 minutes.", "number warning"),
        ("It takes 4 GB.", "zh", "占用 4 MB。", "number warning"),
        ("Its type is `int32`.", "zh", "类型为 `int64`。", "name warning"),
        ("Use float32 or float64.", "zh", "使用 float16 或 float64。", "name warning"),
        (row("True"), "zh", row("False"), "number warning"),
        (row("`false`"), "fr", row("`true`"), "number warning"),
        (row("None"), "ja", row('"auto"'), "number warning"),
        (row('"fast"'), "zh", row("“slow”"), "number warning"),
        (row('"fast"'), "fr", row('"rapide"'), "number hint"),
        ("The default of `keep` is `False`.", "zh", "`keep` 的默认值是 `True`。", "number warning"),
        ("The default of `keep` is `False`.", "fr", "Par défaut, `keep` vaut `True`.", "number warning"),
        ('The default is "fast".', "fr", 'Par défaut : "slow".', "number warning"),
        ("It returns `None` then.", "ja", "その後 `False` を返します。", "number warning"),
        ('Pass `mode="fast"` to it.', "zh", '传入 `mode="slow"`。', "number warning"),
        ("Set `shuffle=True` here.", "zh", "在这里设置 `shuffle=False`。", "number warning"),
        ('The default is `"NCHW"`.', "de", 'Der Standard ist `"NHWC"`.', "number warning"),
        ("It returns `False` on failure.", "zh", "成功返回 `True`。", "number hint"),
        ('The default is "Untitled".', "fr", 'Par défaut : "Anonyme".', "number hint"),
        ("If `False`, it is not kept.", "zh", "为 `True` 时保留。", "number hint"),
        ("Train it in fp16.", "zh", "以 FP32 训练。", "name warning"),
    ],
)
def test_a_fault_of_meaning_is_found(compared, english, language, text, expected):
    [finding] = compared(english, language, text)
    assert f"{finding.rule} {finding.severity.value}" == f"drift-{expected}"


def test_a_number_is_quoted_with_its_scale(compared):
    [finding] = compared("It has 7 billion weights.", "zh", "它有 7 亿个权重。")
    assert "only the English has 7 billion; only the Chinese has 7 亿" in finding.message.en


def test_a_faithful_translation_draws_nothing(found):
    assert found(FRENCH) == []


@pytest.mark.parametrize(
    ("right", "wrong", "expected"),
    [
        ("1 200", "1 300", ("drift-number", "warning", 3)),
        ("en 3 étapes", "en quatre étapes", ("drift-number", "hint", 3)),
        ("| 6 |", "| 8 |", ("drift-number", "warning", 16)),
        ("```{warning}\nLa porte est chaude.\n```\n", "", ("drift-note", "warning", 1)),
        ("| Raku | 6 |\n", "", ("drift-item", "warning", 13)),
        ("- Trempez le pot.\n", "", ("drift-item", "warning", 18)),
        ("slow_ramp", "slow_camp", ("drift-name", "warning", 5)),
    ],
)
def test_one_fault_draws_one_finding(found, right, wrong, expected):
    assert right in FRENCH
    assert found(FRENCH.replace(right, wrong)) == [expected]


def test_a_paragraph_that_only_one_side_has_does_not_shift_the_rest(found):
    assert (
        found(FRENCH.replace("Chaque", "Portez toujours des gants épais, et des lunettes.\n\nChaque")) == []
    )


def test_rows_in_another_order_are_not_compared_by_their_place(found):
    celadon, raku = "| Céladon | 10 |\n", "| Raku | 6 |\n"
    assert found(FRENCH.replace(celadon + raku, raku + celadon)) == []


def test_a_pair_without_english_is_compared_with_the_source_language(lint, site_of):
    languages = {code: LanguageSettings(suffix=f"_{code}") for code in ("zh", "ja")}
    profile = replace(load_profile("sphinx"), languages=languages, detect_languages=False)
    chinese = "# 烧水\n\n`boil` 命令会等待三十秒。\n\n- 加水\n- 通电\n- 倒水\n"
    japanese = "# 沸かす\n\n`boil` コマンドは 30 秒待ちます。\n\n- 入れる\n- 沸かす\n- 注ぐ\n"

    def findings(text):
        files = {"docs/kiln_zh.md": chinese, "docs/conf.py": ""}
        return lint(text, "docs/kiln_ja.md", files, profile=profile)

    assert findings(japanese) == []
    found = findings(japanese.replace("30", "45").replace("boil", "pour").replace("- 注ぐ\n", ""))
    assert {each.rule for each in found} == {"drift-number", "drift-name", "drift-item"}
    assert all("Chinese" in each.message.en and "English" not in each.message.en for each in found)
    site = site_of({"docs/kiln_zh.md": chinese.replace("三十", " 45 "), "docs/kiln_ja.md": japanese}, profile)
    with Pipeline(profile) as pipeline:
        [row] = site_drift(site, pipeline)
    assert (row.status, row.origin.en) == (DriftStatus.DRIFTED, " The Chinese is from docs/kiln_zh.md.")
