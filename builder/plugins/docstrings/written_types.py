"""Reads a type as a page writes it, into the kinds of value that it names."""

import re
from dataclasses import dataclass
from functools import lru_cache

from builder.lint.rules.drift_passages import Subject
from builder.plugins.docstrings.declared_types import Declaration

# Each kind of value, with the words that name it. A class of the package's own is a kind by itself.
_KINDS = {
    "tensor": "tensor tensors variable variables lodtensor densetensor value parameter parameters 张量",
    "int": "int ints integer integers int32 int64 long 整数 整型",
    "float": "float floats double float32 float64 浮点",
    "complex": "complex",
    "bool": "bool boolean 布尔",
    "str": "str string strings basestring 字符串",
    "bytes": "bytes",
    "list": "list lists 列表",
    "tuple": "tuple tuples 元组",
    "set": "set",
    "dict": "dict dictionary mapping ordereddict 字典",
    "callable": "callable function func 函数",
    "ndarray": "ndarray",
    "dtype": "dtype vartype datatype",
}
_KIND_OF = {word: frozenset([kind]) for kind, words in _KINDS.items() for word in words.split()}
_KIND_OF |= dict.fromkeys(
    ["number", "scalar", "real", "numeric", "标量"], frozenset(["int", "float", "complex"])
)
_KIND_OF |= dict.fromkeys(["sequence", "iterable", "序列"], frozenset(["list", "tuple", "set"]))
_KIND_OF["array"] = frozenset(["ndarray", "list"])
_HAN_NAMES = "|".join(word for word in _KIND_OF if not word.isascii())
_NAME = re.compile(rf"[A-Za-z_]\w*+(?!\.[A-Za-z_])|{_HAN_NAMES}", re.ASCII)
_BRACKETED = re.compile(
    r"[\s*`\\]*+(?:[-*] )?[\w*`\\, ]*?[(（]((?>(?:[^()（）\n]|\([^()\n]*+\))+))[)）]", re.ASCII
)
_WORD = r"(?::\w+:)?[`*]*+[A-Za-z_][\w.]*+[`*]*+(?: ?[\[(][\w., |`\[\]]{1,60}[\])])?`*+"
_OPENING_TYPE = re.compile(
    rf"[\s*-]*+(?:(?:输出|返回)(?:值|结果|类型)?[为是的]? ?|一个 ?|多维 ?)*"
    rf"(?:`*+(?P<name>\w++)[*`]*+ ?[(（](?P<named>[\w.|, \[\]]++)[)）]"
    rf"|(?P<bare>{_WORD}(?:(?: ?\| ?| or | of | ?或 ?){_WORD})*)) ?(?:[，,:：。.–-]|$)",
    re.ASCII | re.MULTILINE,
)
_ELEMENTS = re.compile(r"(?<!Optional)(?<!Union)[\[(（][^\[\]()]*+[\])）]|\bof [\w.]++")
_ARRAY_OF = re.compile(r"\b\w++\[\]")
_LIST_ITEM = re.compile(r"^[ \t]*+[-*] ", re.MULTILINE)
_REMARK = re.compile(r"[,，、][^\[\]()]*+\Z")
_VAGUE = re.compile(
    r"(?i)\b(?:value|parameters?|variables?|function|number|set|long|real|mapping)\b|函数|序列"
)
_TWO_WORDS = re.compile(r"\b(?!o[rf] )[A-Za-z]++ (?!o[rf] )[A-Za-z]")
_CELL = re.compile(rf"(?:[\w.`*\\|\[\](),/ 或]|{_HAN_NAMES}){{1,100}}", re.ASCII)
_NOT_A_TYPE = ("optional", "union", "required", "none", "or", "of", "default", "true", "false")


@lru_cache(maxsize=1024)
def kinds_of(name: str) -> frozenset[str]:
    lower = name.lower()
    return _KIND_OF["tensor"] if lower.endswith("tensor") else _KIND_OF.get(lower, frozenset())


def kinds_in(text: str) -> set[str]:
    return {kind for name in _NAME.findall(text) for kind in kinds_of(name)}


def type_names(written: str) -> list[str]:
    return list(dict.fromkeys(name for name in _NAME.findall(written) if name.lower() not in _NOT_A_TYPE))


@dataclass(frozen=True)
class WrittenType:
    written: str
    start: int
    is_declared: bool = False  # and not just the first word of a description
    remark: str = ""  # what follows it, which may be one more type in the page's language

    @property
    def outer(self) -> str:
        """Without the types of elements, which one side often leaves out."""
        return _ELEMENTS.sub(" ", _ELEMENTS.sub(" ", _ARRAY_OF.sub("list", self.written)))

    @property
    def elements(self) -> str:
        return " ".join(_ELEMENTS.findall(self.written))

    @property
    def classes(self) -> list[str]:
        """A class or an alias may stand for any type."""
        return [name for name in type_names(self.outer) if not kinds_of(name)]

    @property
    def has_foreign_words(self) -> bool:
        """As in "int ou chaîne"."""
        if not self.is_declared:
            return False
        return (
            any(map(str.islower, self.classes))
            or self.remark.strip(",，、 ").lower() not in ("", "optional", "可选")
            or not re.sub(rf"{_HAN_NAMES}|或|\W", "", self.written).isascii()
        )


def type_of(text: str, subject: Subject) -> WrittenType | None:
    if subject is Subject.PARAMETER:
        found = _BRACKETED.match(text)
        return found and WrittenType(found[1], found.start(1))
    found = _OPENING_TYPE.match(text)
    if not found or len(_LIST_ITEM.findall(text)) > 1:  # a list describes the parts of the result
        return None
    if found["named"] and kinds_of(found["name"]):  # as in tuple(Tensor)
        return WrittenType(text[found.start("name") : found.end("named") + 1], found.start("name"))
    return WrittenType(found[found.lastgroup or 0], found.start(found.lastgroup or 0))


def declared_type(each: Declaration, start: int = 0) -> WrittenType:
    """Without a remark after it, such as "optional" in whatever language."""
    remark = _REMARK.search(each.written)
    end = remark.start() if remark and not kinds_in(_VAGUE.sub("", remark[0])) else None
    return WrittenType(each.written[:end], start, is_declared=True, remark=each.written[end:] if end else "")


def is_only_a_type(cell: str) -> bool:
    return bool(_CELL.fullmatch(cell)) and is_surely_a_type(cell)


def is_surely_a_type(written: str) -> bool:
    """Brackets and cells also hold prose, in which "list" or "value" is only a word."""
    names = type_names(WrittenType(written, 0).outer)
    is_code = all(kinds_of(name) or not name.islower() for name in names) and not _TWO_WORDS.search(written)
    return is_code and bool(kinds_in(_VAGUE.sub("", written)))
