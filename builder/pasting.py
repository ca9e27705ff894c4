"""Pasted text as a page of a site."""

import posixpath
import re
import unicodedata

from builder.errors import InputError
from builder.index.scan import scan_page
from builder.limits import Limits
from builder.pages import PageInput
from builder.site import Site
from builder.sources.snapshot import too_large
from builder.text import Format, Source, format_of

_MARKDOWN_SIGNS = re.compile(r"^#{1,6} \S|^```|\]\([^()\s]{1,500}\)|^\$\$|^\|? ?:?-{3,}+:? ?\|", re.MULTILINE)
_RST_SIGNS = re.compile(
    r"^[ \t]*+\.\. [\w_|]|^([=:~^*#-])\1{3,}+[ \t]*+$|:\w{1,20}:`|^COPY-FROM|`__?(?!\w)", re.M
)
_SAMPLE = 20_000
_LONGEST_PATH = 500


def guess_format(text: str) -> Format:
    sample = Source("", text[:_SAMPLE]).text
    if sample.lstrip().startswith("{") and '"cells"' in sample:
        return Format.NOTEBOOK
    more_markdown = len(_MARKDOWN_SIGNS.findall(sample)) > len(_RST_SIGNS.findall(sample))
    return Format.MARKDOWN if more_markdown else Format.RST


def checked_text(text: str, limits: Limits) -> str:
    if len(text) > limits.page_bytes or len(text.encode(errors="replace")) > limits.page_bytes:
        raise too_large("The text", limits.page_bytes, "文本")
    if bad := re.search("[\0\ud800-\udfff]", text):
        line = text.count("\n", 0, bad.start()) + 1
        raise InputError(
            "not-text",
            f"Line {line} holds U+{ord(bad[0]):04X}, which is not text. Save the file as UTF-8.",
            f"第 {line} 行含有非文本字符 U+{ord(bad[0]):04X}，请以 UTF-8 保存文件。",
        )
    return text


def checked_path(typed: str) -> str:
    """A path in the repository, as typed on any system."""
    path = posixpath.normpath(unicodedata.normalize("NFC", typed).strip().replace("\\", "/"))
    if path.startswith(("/", "../")) or path == ".." or not path.isprintable() or len(path) > _LONGEST_PATH:
        raise InputError(
            "bad-path",
            "The path must stay inside the repository, such as docs/guides/start_cn.md.",
            "路径必须位于仓库之内，例如 docs/guides/start_cn.md。",
        )
    return path


def checked_page_path(typed: str) -> str:
    if not format_of(path := checked_path(typed)):
        raise InputError(
            "bad-path",
            "A page's path ends in .rst, .md or .ipynb.",
            "页面路径应以 .rst、.md 或 .ipynb 结尾。",
        )
    return path


def pasted_page(site: Site, text: str, path: str, kind: Format | None) -> tuple[Site, PageInput]:
    """With a path, the text takes that file's place in the tree. With none, it stands at the root."""
    has_repository = bool(site.snapshot.files)
    if not path:
        folder = site.layout.folder("zh")
        source = Source(f"{folder}paste{kind or guess_format(text)}", text)
        return site, PageInput(source, "zh", folder, placed=False, has_repository=has_repository)
    site = site.overlaid({path: text.encode()})
    language = site.layout.language(path)
    folder = site.layout.folder(language) if site.layout.is_page(path) else ""
    return site, PageInput(Source(path, text), language, folder, has_repository=has_repository)


def described_api(source: Source) -> str | None:
    return next((each.name for each in scan_page(source).objects if each.kind != "module"), None)
