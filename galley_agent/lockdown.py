"""Landlock and seccomp, applied to this process with the standard library alone.

Run as a script, this is the launcher: `lockdown.py FD PROGRAM ARGUMENT...` reads a policy as JSON from the
descriptor, confines itself and becomes the program. `builder.sandbox.policy` writes the policies.
"""

from __future__ import annotations

import ctypes
import json
import os
import resource
import stat
import struct
import sys
from typing import Any

# These three have the same numbers on every architecture.
_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_PATH_RULE, _PORT_RULE = 1, 2

_EXECUTE, _WRITE_FILE, _READ_FILE, _READ_DIR, _REMOVE_DIR, _REMOVE_FILE = (1 << bit for bit in range(6))
_MAKE_DIR, _MAKE_FILE, _MAKE_FIFO, _MAKE_SYMLINK = 1 << 7, 1 << 8, 1 << 10, 1 << 12
_REFER, _TRUNCATE, _DEVICE_IOCTL, _REACH_SOCKET = 1 << 13, 1 << 14, 1 << 15, 1 << 16
_FOR_FILES = _EXECUTE | _WRITE_FILE | _READ_FILE | _TRUNCATE
_READING = _EXECUTE | _READ_FILE | _READ_DIR
_WRITING = _READING | _WRITE_FILE | _REMOVE_DIR | _REMOVE_FILE | _MAKE_DIR | _MAKE_FILE | _REFER | _TRUNCATE
_CONNECT_TCP = 1 << 1
_ABSTRACT_SOCKETS_AND_SIGNALS = 0b11

_PR_SET_SECCOMP, _PR_SET_CHILD_SUBREAPER, _PR_SET_NO_NEW_PRIVS = 22, 36, 38
_SECCOMP_MODE_FILTER = 2
_INSTRUCTION_BYTES = 8
_CAPABILITIES_VERSION = 0x20080522
_CAP_DAC_OVERRIDE = 1 << 1

libc = ctypes.CDLL(None, use_errno=True)


def _call(function: Any, *arguments: int | bytes | ctypes.Array | None) -> int:
    result = function(*(ctypes.c_long(each) if isinstance(each, int) else each for each in arguments))
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def _governed_rights(abi: int) -> int:
    rights = _REFER - 1
    for since, right in ((2, _REFER), (3, _TRUNCATE), (5, _DEVICE_IOCTL), (9, _REACH_SOCKET)):
        if abi >= since:
            rights |= right
    return rights


def _allow_path(ruleset: int, path: str, rights: int) -> None:
    try:
        descriptor = os.open(path, os.O_PATH)
    except OSError:  # not every machine has every system folder
        return
    try:
        if not stat.S_ISDIR(os.fstat(descriptor).st_mode):
            rights &= _FOR_FILES
        if rights:
            _call(libc.syscall, _ADD_RULE, ruleset, _PATH_RULE, struct.pack("=Qi", rights, descriptor), 0)
    finally:
        os.close(descriptor)


def _apply_landlock(policy: dict[str, Any]) -> None:
    abi = policy["landlock_abi"]
    governed = _governed_rights(abi)
    closed_ports = set(policy["closed_ports"]) if abi >= 4 else set()
    scopes = _ABSTRACT_SOCKETS_AND_SIGNALS if abi >= 6 else 0
    attributes = struct.pack("=QQQ", governed, _CONNECT_TCP if closed_ports else 0, scopes)
    ruleset = _call(libc.syscall, _CREATE_RULESET, attributes, len(attributes), 0)
    writing = _WRITING | (_MAKE_SYMLINK | _MAKE_FIFO if policy["special_files"] else 0)
    for kind, rights in (("listable", _READ_DIR), ("readable", _READING), ("writable", writing)):
        for path in policy[kind]:
            _allow_path(ruleset, path, rights & governed)
    if closed_ports:  # Landlock can only allow
        for port in set(range(1 << 16)) - closed_ports:
            _call(libc.syscall, _ADD_RULE, ruleset, _PORT_RULE, struct.pack("=QQ", _CONNECT_TCP, port), 0)
    _call(libc.syscall, _RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)


def _drop_capabilities() -> None:
    """Root keeps only its disregard for file modes, so that it can build a checkout that a user owns."""
    header = ctypes.create_string_buffer(struct.pack("=Ii", _CAPABILITIES_VERSION, 0))
    held = ctypes.create_string_buffer(24)
    _call(libc.capget, header, held)
    kept = struct.unpack_from("=I", held)[0] & _CAP_DAC_OVERRIDE
    _call(libc.capset, header, struct.pack("=6I", kept, kept, 0, 0, 0, 0))


def _apply_seccomp(program: bytes) -> None:
    instructions = ctypes.create_string_buffer(program)
    header = struct.pack("HP", len(program) // _INSTRUCTION_BYTES, ctypes.addressof(instructions))
    _call(libc.prctl, _PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, header, 0, 0)


def lock_down(policy: dict[str, Any]) -> None:
    """For good, and for all descendants. The process must have only one thread."""
    _call(libc.prctl, _PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)  # so that orphans stay its descendants
    _call(libc.prctl, _PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
    _drop_capabilities()
    _apply_landlock(policy)
    _apply_seccomp(bytes.fromhex(policy["seccomp"]))


def _launch(policy_descriptor: int, command: list[str]) -> None:
    with os.fdopen(policy_descriptor, "rb") as file:
        policy = json.load(file)
    # The kernel would forget an unused /proc entry, and with it the rule that allows reading it.
    os.set_inheritable(os.open("/proc/self", os.O_PATH), True)
    policy["readable"].append("/proc/self")
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    lock_down(policy)
    try:
        os.execv(command[0], command)
    except OSError as error:
        sys.exit(f"{command[0]} cannot be run: {error.strerror}")


if __name__ == "__main__":
    _launch(int(sys.argv[1]), sys.argv[2:])
