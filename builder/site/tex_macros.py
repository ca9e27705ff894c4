"""What a project sets up for the formulas of all its pages: commands, environments and delimiters."""

import re
from collections.abc import Iterator

from builder.site.conf_settings import ConfFile, conf_file
from builder.site.site import Site
from galley_agent.formulas import MATHJAX_SETTINGS, configured_macros

_OTHER_RENDERERS = ("sphinx.ext.imgmath", "sphinxcontrib.katex")
_LOADS_PACKAGES = re.compile(r"\b(?:packages|loader|extensions)\b|\\(?:require|usepackage)\b")
_SETS_UP_FORMULAS = re.compile(r"MathJax\b|\\(?:newcommand|def)\b")
_SCRIPTS_AND_TEMPLATES = re.compile(r"(?<!\.min)\.(?:js|html|tex|sty)$")
_MOST_FILES = 100


def tex_macros(site: Site, language: str) -> dict[str, str]:
    """By name, the definitions that the profile or the plain values of `conf.py` give."""
    macros = configured_macros((conf_file(site, language).values.known | site.profile.sphinx).get)
    return {name: tex for name, tex in macros.items() if tex.encode(errors="replace").decode() == tex}


def _may_define_any(site: Site, file: ConfFile) -> bool:
    plain = {name: each for name, each in file.values.known.items() if name not in file.values.in_doubt}
    given = plain | site.profile.sphinx
    return (
        file.conf.is_opaque
        or any(each in file.conf["extensions"] for each in _OTHER_RENDERERS)
        or any(file.conf[each] and each not in given for each in MATHJAX_SETTINGS)
        or any(_LOADS_PACKAGES.search(str(given.get(each))) for each in MATHJAX_SETTINGS)
    )


def _set_up_elsewhere(site: Site, file: ConfFile) -> Iterator[str]:
    """The scripts and templates beside `conf.py` that configure MathJax or define commands."""
    folder = file.path[: file.path.rfind("/") + 1] if file.path else None
    paths = [] if folder is None else [path for path in site.snapshot.files if path.startswith(folder)]
    for path in sorted(filter(_SCRIPTS_AND_TEMPLATES.search, paths), key=len)[:_MOST_FILES]:
        if _SETS_UP_FORMULAS.search(text := site.text(path)):
            yield text


def tex_names_defined(site: Site, language: str, names: list[str]) -> list[str]:
    """Those of the names that the project defines, or may: a package of MathJax or LaTeX may bring any."""
    file = conf_file(site, language)
    if _may_define_any(site, file):
        return names
    texts = site.kept((_set_up_elsewhere, file.path), lambda: list(_set_up_elsewhere(site, file)))
    known = {word for text in texts for word in re.findall("[A-Za-z]+", text)}
    known.update(tex_macros(site, language))
    return [name for name in names if name in known or any(map(_LOADS_PACKAGES.search, texts))]


def draws_dollars(site: Site, language: str) -> bool:
    """Whether an extension, or MathJax itself, may take `$…$` in RST for a formula."""
    conf = conf_file(site, language).conf
    has_extension = any("math_dollar" in each or each.startswith("texext") for each in conf["extensions"])
    return has_extension or {"inlineMath", "$"} <= conf.strings
