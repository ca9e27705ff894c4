"""A copy-on-write view of the parent's folder, made by wrapping Python's file functions.

A child finds its change's files at the very paths that conf.py and the extensions remember, and what
it writes there lands in its job folder. This needs no mount, and so no privilege. It is not a guard:
confinement is what keeps a child from writing to the parent's folder.

The wrappers also note which files are used, since extensions do not always tell Sphinx.
"""

from __future__ import annotations

import builtins
import errno
import importlib
import io
import os
import shutil
import stat
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial, update_wrapper
from typing import Any

from galley_agent.programs_view import copy_checkout

_open, _stat, _lstat, _listdir, _mkdir = builtins.open, os.stat, os.lstat, os.listdir, os.mkdir
_open_descriptor = os.open
_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT


@dataclass
class Uses:
    """Absolute paths. A folder that was listed is among `probed`, with a slash at its end."""

    opened: set[str] = field(default_factory=set)
    probed: set[str] = field(default_factory=set)  # only whether it exists can matter
    runs_programs: bool = False  # in a folder of the checkout, where they may read anything


def _exists(path: str) -> bool:
    try:
        _lstat(path)
    except (OSError, ValueError):
        return False
    return True


def _called_by_import() -> bool:
    frame = sys._getframe(1)
    while frame.f_back and frame.f_globals is globals():
        frame = frame.f_back
    return frame.f_code.co_filename.startswith("<frozen importlib")


def _error(number: int, path: Any) -> OSError:
    return OSError(number, os.strerror(number), os.fspath(path))


def _make_folders(path: str) -> None:
    if not _exists(path):
        _make_folders(os.path.dirname(path))
        _mkdir(path)


class _Entry:
    """An `os.DirEntry` of a merged folder."""

    def __init__(self, folder: str, name: str) -> None:
        self.name, self.path = name, os.path.join(folder, name)

    def __fspath__(self) -> str:
        return self.path

    def stat(self, *, follow_symlinks: bool = True) -> os.stat_result:
        return os.stat(self.path, follow_symlinks=follow_symlinks)

    def is_dir(self, *, follow_symlinks: bool = True) -> bool:
        return stat.S_ISDIR(self.stat(follow_symlinks=follow_symlinks).st_mode)

    def is_file(self, *, follow_symlinks: bool = True) -> bool:
        return stat.S_ISREG(self.stat(follow_symlinks=follow_symlinks).st_mode)

    def is_symlink(self) -> bool:
        return os.path.islink(self.path)

    def is_junction(self) -> bool:
        return False


class _Entries:
    """What `os.scandir` returns."""

    def __init__(self, entries: Iterable[_Entry]) -> None:
        self._entries = iter(entries)

    def __iter__(self) -> _Entries:
        return self

    def __next__(self) -> _Entry:
        return next(self._entries)

    def __enter__(self) -> _Entries:
        return self

    def __exit__(self, *error: object) -> None:
        pass

    def close(self) -> None:
        pass


class Overlay:
    """Until `begin` is called, every call goes to the real files."""

    def __init__(self, lower: str) -> None:
        self._lower = lower + os.sep
        self._upper = ""
        self._has_copy: bool | None = None
        self._removed: set[str] = set()
        self._unimported: set[str] = set()
        self._hidden: set[str] = set()
        self._uses: Uses | None = None
        self.written: set[str] = set()

    def begin(self, upper: str, removed: Iterable[str], unimported: Iterable[str]) -> None:
        """`upper` holds the files that differ. Imports still get the lower version of the `unimported`."""
        self._unimported = set(unimported)
        self._upper = upper + os.sep
        self._removed = set(removed)

    @contextmanager
    def watching(self) -> Iterator[Uses]:
        outer, self._uses = self._uses, Uses()
        try:
            yield self._uses
        finally:
            self._uses = outer

    @contextmanager
    def hiding(self, paths: set[str]) -> Iterator[None]:
        """These and the `unimported` are as in the lower folder, since an extension may run what it finds."""
        self._hidden = self._unimported | paths
        try:
            yield
        finally:
            self._hidden = set()

    def _inside(self, path: Any, options: dict[str, Any]) -> str | None:
        """The absolute path, if it is in the lower folder."""
        if not (self._upper or self._uses) or not isinstance(path, (str, os.PathLike)):
            return None
        if options.get("dir_fd") is not None:
            return None
        absolute = os.path.abspath(os.fsdecode(path))
        return absolute if absolute.startswith(self._lower) else None

    def _above(self, path: str) -> str:
        return self._upper + path[len(self._lower) :]

    def _to_read(self, path: str) -> str:
        if path in self._hidden:
            return path
        if self._upper and (_exists(above := self._above(path)) or path in self._removed):
            return above
        return path

    def _to_write(self, path: str, keep_content: bool) -> str:
        if not self._upper:
            return path
        above = self._above(path)
        if _exists(self._to_read(os.path.dirname(path) + os.sep)):
            _make_folders(os.path.dirname(above))
            if keep_content and self._to_read(path) == path and _exists(path):
                self._copy_up(path, above)
        self.written.add(path)
        return above

    def _copy_up(self, path: str, above: str) -> None:
        if stat.S_ISDIR(_stat(path).st_mode):
            _mkdir(above)
            return
        with _open(path, "rb") as source, _open(above, "wb") as copy:
            shutil.copyfileobj(source, copy)

    def _call(self, real: Callable[..., Any], path: Any, place: str, *more: Any, **options: Any) -> Any:
        """Errors name the path that the caller knows."""
        if not place.startswith(self._upper or "\0"):
            return real(path, *more, **options)
        try:
            return real(place, *more, **options)
        except OSError as error:
            error.filename = os.fspath(path)
            raise

    def _open_file(self, real: Any, file: Any, mode: str = "r", *more: Any, **options: Any) -> Any:
        path = self._inside(file, options)
        if path is None:
            return real(file, mode, *more, **options)
        if set(mode) & set("wax+"):
            place = self._to_write(path, keep_content="w" not in mode)
        else:
            place = self._to_read(path)
            if self._uses:
                self._uses.opened.add(path)
        return self._call(real, file, place, mode, *more, **options)

    def _open_descriptor(self, real: Any, path: Any, flags: int, *more: Any, **options: Any) -> Any:
        inside = self._inside(path, options)
        if inside is None:
            return real(path, flags, *more, **options)
        place = self._to_write(inside, not flags & os.O_TRUNC) if flags & _WRITING else self._to_read(inside)
        return self._call(real, path, place, flags, *more, **options)

    def _look(self, real: Any, path: Any, *more: Any, **options: Any) -> Any:
        inside = self._inside(path, options)
        if inside is None:
            return real(path, *more, **options)
        if self._uses and real is _stat:
            self._uses.probed.add(inside)
        if inside in self._unimported and _called_by_import():
            return real(path, *more, **options)
        return self._call(real, path, self._to_read(inside), *more, **options)

    def _open_code(self, real: Any, path: str) -> Any:
        if self._inside(path, {}) in self._unimported:
            return _open(path, "rb")  # the real function would call the wrapped `io.open`
        return self._look(real, path)

    def _alter(self, real: Any, path: Any, *more: Any, **options: Any) -> Any:
        inside = self._inside(path, options)
        if inside is None:
            return real(path, *more, **options)
        return self._call(real, path, self._to_write(inside, keep_content=True), *more, **options)

    def _make_folder(self, real: Any, path: Any, *more: Any, **options: Any) -> Any:
        inside = self._inside(path, options)
        if inside is None:
            return real(path, *more, **options)
        if _exists(self._to_read(inside)):
            raise _error(errno.EEXIST, path)
        return self._call(real, path, self._to_write(inside, keep_content=False), *more, **options)

    def _remove(self, real: Any, path: Any, **options: Any) -> None:
        inside = self._inside(path, options)
        if inside is None or not self._upper:
            return real(path, **options)
        if (place := self._to_read(inside)) != inside or not _exists(inside):
            self._call(real, path, place)
        self._removed.add(inside)
        self.written.add(inside)
        return None

    def _remove_folder(self, real: Any, path: Any, **options: Any) -> None:
        if self._upper and self._inside(path, options) and os.listdir(path):
            raise _error(errno.ENOTEMPTY, path)
        self._remove(real, path, **options)

    def _rename(self, real: Any, src: Any, dst: Any, **options: Any) -> None:
        old, new = self._inside(src, options), self._inside(dst, options)
        if any(each is not None for each in options.values()) or not self._upper:
            return real(src, dst, **options)
        real(self._to_write(old, True) if old else src, self._to_write(new, False) if new else dst)
        if old:
            self._removed.add(old)
        return None

    def _merged_names(self, path: Any) -> list[str] | None:
        """None where the real folder is the answer."""
        inside = self._inside("." if path is None else path, {})
        if inside is None:
            return None
        # The import system lists every folder on the path, which says nothing about the page.
        is_import = _called_by_import()
        if self._uses and not is_import:
            self._uses.probed.add(inside + os.sep)
        if not self._upper or not os.path.isdir(inside):
            return None
        below = _listdir(inside) if _exists(inside) else []
        removed = self._removed - (self._unimported if is_import else self._hidden)
        kept = [name for name in below if f"{inside}{os.sep}{name}" not in removed]
        if _exists(above := self._above(inside)):
            added = (name for name in _listdir(above) if f"{inside}{os.sep}{name}" not in self._hidden)
            return sorted({*kept, *added})
        return None if kept == below else kept

    def _list(self, real: Any, path: Any = None) -> Any:
        names = self._merged_names(path)
        return real(path) if names is None else names

    def _scan(self, real: Any, path: Any = None) -> Any:
        names = self._merged_names(path)
        return real(path) if names is None else _Entries(_Entry(os.fspath(path or "."), n) for n in names)

    def _folder_to_enter(self, folder: Any) -> Any:
        inside = self._inside(folder, {})
        return self._to_read(inside) if inside and not _exists(inside) else folder

    def _enter(self, real: Any, path: Any) -> None:
        real(self._folder_to_enter(path))

    def _argument(self, argument: Any) -> Any:
        """A helper such as `dot` sees real files, so a path in its arguments has to be the real one."""
        if not isinstance(argument, (str, os.PathLike)):
            return argument
        option, lower, rest = os.fsdecode(argument).partition(self._lower)
        if not lower:
            return argument
        path = lower + rest
        return option + (self._to_read(path) if os.path.exists(path) else self._to_write(path, False))

    def _open_for_programs(self, path: str) -> int:
        return _open_descriptor(path if path in self._unimported else self._to_read(path), os.O_RDONLY)

    def _folder_for_program(self, folder: str) -> str:
        """In a copy of the checkout as the change has it, except for code that may not run."""
        checkout, copy = f"{self._lower}checkout", f"{self._upper}for-programs"
        if self._has_copy is None:
            uses, self._uses = self._uses, None
            is_changed = bool(self._removed) or _exists(self._above(checkout))
            try:
                self._has_copy = is_changed and copy_checkout(checkout, copy, self._open_for_programs)
            finally:
                self._uses = uses
        copied = copy + folder[len(checkout) :]
        return copied if self._has_copy and _exists(copied) else folder

    def _redirect_helpers(self) -> None:
        start = subprocess.Popen.__init__

        def start_redirected(process: Any, args: Any, *more: Any, **options: Any) -> None:
            folder = self._inside(options.get("cwd"), {}) or ""
            # A notebook's kernel is left out, or every notebook would run again whenever a page is added.
            if (
                self._uses
                and f"{folder}/".startswith(f"{self._lower}checkout/")
                and "kernel" not in str(args)
            ):
                self._uses.runs_programs = True
                if self._upper and _exists(folder):
                    options["cwd"] = self._folder_for_program(folder)
            if self._upper and isinstance(args, (list, tuple)):
                args = [self._argument(each) for each in args]
                options["cwd"] = self._folder_to_enter(options.get("cwd"))
            start(process, args, *more, **options)

        subprocess.Popen.__init__ = start_redirected  # type: ignore[method-assign,assignment]

    def install(self) -> None:
        """Call it before anything else is imported, since modules keep the functions that they import."""
        kinds: list[tuple[Callable[..., Any], str]] = [
            (self._open_descriptor, "open"),
            (self._look, "stat lstat access readlink listxattr getxattr"),
            (self._alter, "utime chmod setxattr"),
            (self._make_folder, "mkdir"),
            (self._remove, "remove unlink"),
            (self._remove_folder, "rmdir"),
            (self._rename, "rename replace"),
            (self._list, "listdir"),
            (self._scan, "scandir"),
            (self._enter, "chdir"),
        ]
        pairs = [(kind, getattr(os, name, None)) for kind, names in kinds for name in names.split()]
        pairs += [(self._open_file, _open), (self._open_code, io.open_code)]
        wrappers = {id(real): update_wrapper(_Unbound(kind, real), real) for kind, real in pairs if real}
        for holder in _holders():
            for name, value in list(vars(holder).items()):
                wrapper = wrappers.get(id(value.__func__ if type(value) is staticmethod else value))
                if wrapper:
                    with suppress(TypeError):  # a built-in class
                        setattr(holder, name, wrapper)
        os.supports_follow_symlinks |= {wrappers.get(id(each), each) for each in os.supports_follow_symlinks}
        importlib.reload(shutil)  # so that `rmtree` goes by paths, and not by the real folders' descriptors
        self._redirect_helpers()


class _Unbound(partial):
    """Like a built-in function, it does not become a method when a class holds it."""

    def __get__(self, instance: object, owner: object = None) -> _Unbound:
        return self


def _holders() -> Iterator[Any]:
    """The modules and classes that may already hold one of the real functions."""
    for name, module in list(sys.modules.items()):
        if name != __name__ and hasattr(module, "__dict__"):
            yield module
            if name.partition(".")[0] in ("pathlib", "glob"):
                yield from (each for each in list(vars(module).values()) if isinstance(each, type))
