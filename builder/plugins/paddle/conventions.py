"""What `import paddle` does at run time, and how Paddle's site lays out a class."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from builder.plugins.docstrings.conventions import Conventions
from builder.plugins.docstrings.resolver import Found, Module, Search, Target
from builder.plugins.docstrings.summary import Definition, Docstring, Parameter

_TENSOR = "paddle.Tensor"
_SWAPPED = {
    "paddle.static.Program": "paddle.pir.Program",
    "paddle.static.default_main_program": "paddle.pir.core.default_main_program",
    "paddle.static.default_startup_program": "paddle.pir.core.default_startup_program",
    "paddle.static.program_guard": "paddle.pir.core.program_guard",
    "paddle.audio.info": "paddle.audio.backends.wave_backend.info",
    "paddle.audio.load": "paddle.audio.backends.wave_backend.load",
    "paddle.audio.save": "paddle.audio.backends.wave_backend.save",
}
# For each class, the functions whose nested functions become its methods.
_PATCHERS = {
    _TENSOR: (
        "paddle.base.dygraph.tensor_patch_methods.monkey_patch_tensor",
        "paddle.base.dygraph.math_op_patch.monkey_patch_math_tensor",
    ),
    "paddle.base.framework.Variable": ("paddle.base.layers.math_op_patch.monkey_patch_variable",),
    "paddle._typing.libs.libpaddle.pir.Program": ("paddle.pir.program_patch.monkey_patch_program",),
}
# Functions of `paddle.tensor` that do not replace the C++ member of the same name.
_NATIVE_TENSOR_MEMBERS = {"shape"}
_OWN_MEMBERS_ONLY = (
    "paddle.nn.",
    "paddle.vision.",
    "paddle.io.",
    "paddle.audio.",
    "paddle.callbacks.",
    "paddle.hapi.callbacks.",
    "paddle.incubate.nn.",
)
_HIDDEN_FROM_OPTIMIZERS = {"apply_gradients", "apply_optimize", "backward", "load"}


def _listed(search: Search, module_name: str, variable: str, name: str) -> Module | None:
    for module in search.package.modules(module_name):
        if name in search.summary(module).lists.get(variable, ()):
            return module
    return None


def _starts_in_pir(search: Search) -> bool:
    return next(search.resolve("paddle.pir_utils._switch_to_pir_"), None) is not None


def _in_place(module: Module, name: str) -> Found:
    plain = name.removesuffix("_")
    text = (
        f"Inplace version of ``{plain}`` API, the output Tensor will be inplaced with input ``x``.\n"
        f"Please refer to :ref:`api_paddle_{plain}`."
    )
    parameters = (Parameter("x"), Parameter("name", "None"))
    return Found(
        Definition(name, "function", 1, Docstring(text, 1), parameters), module, f"{module.name}.{name}"
    )


def _described(search: Search, name: str) -> Iterator[Found]:
    """A C++ function that newer releases document in `_paddle_docs.py`."""
    for module in search.package.modules("paddle._paddle_docs"):
        if definition := search.summary(module).described.get(name):
            yield Found(definition, module, f"paddle.{name}")


def _patched_methods(search: Search, owner: str, name: str) -> Iterator[Found]:
    for patcher in _PATCHERS.get(owner, ()):
        module_name, _, function = patcher.rpartition(".")
        for module in search.package.modules(module_name):
            for outer in search.summary(module).names.get(function, ()):
                nested = outer.names.get(name, ()) if isinstance(outer, Definition) else ()
                definitions = (each for each in reversed(nested) if isinstance(each, Definition))
                yield from (Found(each, module, f"{owner}.{name}") for each in definitions)


def _tensor_members(search: Search, name: str) -> Iterator[Target]:
    """Python's own text comes before the stub's copy of it, which a checkout does not have."""
    yield from _patched_methods(search, _TENSOR, name)
    if name not in _NATIVE_TENSOR_MEMBERS and _listed(search, "paddle.tensor", "tensor_method_func", name):
        yield from search.resolve(f"paddle.tensor.{name}")
    yield from _described(search, name)


def _tensor(search: Search) -> Iterator[Found]:
    for module in search.package.modules("paddle.tensor.tensor"):
        for stub in search.attribute(module, "Tensor"):
            if isinstance(stub, Found) and stub.module.file == "paddle/tensor/tensor.pyi":
                doc = stub.definition.doc or next(
                    (each.definition.doc for each in search.ancestry(stub) if each.definition.doc), None
                )
                yield replace(stub, definition=replace(stub.definition, doc=doc), qualified=_TENSOR)
                return
    yield Found(Definition("Tensor", "class", 1), Module("paddle", "paddle/__init__.py"), _TENSOR)


class PaddleConventions(Conventions):
    package = "paddle"
    bare_examples = False

    def patched(self, search: Search, owner: str, name: str) -> Iterator[Target]:
        full_name = f"{owner}.{name}"
        if full_name in _SWAPPED and (owner != "paddle.static" or _starts_in_pir(search)):
            yield from search.resolve(_SWAPPED[full_name])
        elif full_name == _TENSOR:
            yield from _tensor(search)
        elif owner == _TENSOR:
            yield from _tensor_members(search, name)
        elif owner in _PATCHERS:
            yield from _patched_methods(search, owner, name)
        elif owner == "paddle._C_ops":
            yield from _described(search, name)
        elif owner == "paddle.tensor.ops" and (
            module := _listed(search, owner, "__inplace_unary_func__", name)
        ):
            yield _in_place(module, name)

    def other_names(self, name: str) -> Iterable[str]:
        owner, _, last = name.rpartition(".")
        is_in_place = owner == "paddle" and last.endswith("_")
        return (f"paddle.tensor.{last}", f"{_TENSOR}.{last}") if is_in_place else ()

    def shows_inherited(self, name: str) -> bool:
        return not name.startswith(_OWN_MEMBERS_ONLY)

    def hides_member(self, name: str, member: str) -> bool:
        return name.startswith("paddle.optimizer.") and member in _HIDDEN_FROM_OPTIMIZERS

    def deprecation(self, found: Found, arguments: dict[str, str]) -> list[str]:
        update_to, since, reason = (
            (arguments.get(name) or arguments.get(str(place), "")).strip()
            for place, name in enumerate(("update_to", "since", "reason"))
        )
        notice = f'API "{found.qualified}" is deprecated{f" since {since}" if since else ""}'
        notice += ", and will be removed in future versions."
        if update_to:
            notice += f' Please use "{update_to}" instead.'
        return [notice, f"Reason: {reason}"] if reason else [notice]
