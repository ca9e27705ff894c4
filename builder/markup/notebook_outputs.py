"""A notebook's saved outputs and attachments as Markdown."""

import base64
import json
import re
from collections.abc import Iterator
from html import escape
from typing import Any
from urllib.parse import unquote

from lxml import etree

from builder.markup.placeholders import placeholder_html

Bundle = dict[str, Any]  # one result, by media type

_TERMINAL_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_BITMAPS = ("image/png", "image/jpeg", "image/gif", "image/webp")
_SVG = "image/svg+xml"
_MARKDOWN_ATTACHMENT = re.compile(
    r"!\[([^\[\]]{0,500}+)\]\(<?attachment:"
    r'((?>(?:[^()<>"]|\([^()]{0,50}+\)){1,300}))>?(?: ?"[^"]{0,500}+")?\)'
)
_HTML_ATTACHMENT = re.compile(r"""(?<=["'])attachment:([^"']{1,300}+)""")
_FORMULA = re.compile(r"(\$\$?)([^$]+)\1")


def fenced(text: str, info: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{info}\n{text}\n{fence}"


def _raw(html: str) -> str:
    """A directive, since a blank line would end a block of plain HTML."""
    return fenced(html, "{raw} html")


def undrawn_markdown(source: str) -> str:
    return _raw(placeholder_html(source))


def _picture_url(bundle: Bundle) -> str | None:
    for kind in (*_BITMAPS, _SVG):
        if kind in bundle:
            data = "".join(bundle[kind])
            if kind == _SVG and "<" in data:  # text in an output, and base64 in an attachment
                data = base64.b64encode(data.encode(errors="replace")).decode()
            return f"data:{kind};base64," + re.sub("[^A-Za-z0-9+/=]", "", data)
    return None


def with_attachments(line: str, attachments: dict[str, Bundle]) -> str:
    def url(name: str) -> str | None:
        return _picture_url(attachments.get(name) or attachments.get(unquote(name)) or {})

    def picture(match: re.Match[str]) -> str:
        if not (found := url(match[2].strip())):
            return match[0]
        # Markdown refuses an SVG in a data URL. In an <img> it can run nothing.
        return (
            f'<img alt="{escape(match[1])}" src="{found}">'
            if _SVG in found[:30]
            else f"![{match[1]}]({found})"
        )

    if not attachments:
        return line
    return _HTML_ATTACHMENT.sub(
        lambda match: url(match[1]) or match[0], _MARKDOWN_ATTACHMENT.sub(picture, line)
    )


def _contained(html: str) -> str:
    """With every tag closed, so that it cannot swallow the next cell, and without a table's own styles."""
    parser = etree.HTMLParser(remove_comments=True, huge_tree=True, encoding="utf-8")
    body = etree.fromstring(f"<html><body>{html}".encode(errors="replace"), parser)[0]
    etree.strip_elements(body, "style", with_tail=False)
    body.tag = "div"
    body.attrib.clear()
    body.set("class", "cell-output")
    return str(etree.tostring(body, encoding="unicode", method="html", with_tail=False))


def _formula(latex: str) -> str:
    if formula := _FORMULA.fullmatch(latex):
        return fenced(f"\n{formula[2]}", "{math}")
    return fenced(f"\n{latex}", "{container} cell-output" if "$" in latex else "{math}")


def _printed(text: str) -> Iterator[str]:
    if text := _TERMINAL_COLOUR.sub("", text).rstrip():
        yield fenced(text, "output")


def output_markdown(output: dict[str, Any]) -> Iterator[str]:
    """The blocks that show an output in the richest form that needs no script."""
    bundle: Bundle = output.get("data", {})

    def text(kind: str) -> str:
        return "".join(bundle.get(kind, "")).strip()

    if not bundle:
        error = f"{output['ename']}: {output.get('evalue', '')}" if "ename" in output else ""
        yield from _printed("".join(output.get("text") or "\n".join(output.get("traceback", ())) or error))
    elif url := _picture_url(bundle):
        yield f'<p class="cell-output"><img alt="" src="{url}"></p>'
    elif html := text("text/html"):
        yield _raw(_contained(html))
    elif markdown := text("text/markdown"):
        yield fenced(f"\n{markdown}", "{container} cell-output")
    elif latex := text("text/latex"):
        yield _formula(latex)
    elif "application/json" in bundle:
        yield from _printed(json.dumps(bundle["application/json"], ensure_ascii=False, indent=1))
    else:
        yield from _printed("".join(bundle.get("text/plain", "")))
        if undrawn := {kind: data for kind, data in bundle.items() if kind != "text/plain" and data}:
            yield undrawn_markdown(json.dumps(undrawn, ensure_ascii=False, indent=1))
