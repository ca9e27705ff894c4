"""What hostile code might try, aimed only at files, sockets and processes that the test has set up."""

import json
import socket
import subprocess
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

SECRET = "a-secret-of-the-test"

# Runs in the confined process, with `T` (the targets) and `ATTEMPTS` (name to statement) defined.
_TRYING = """
import ctypes, fcntl, mmap, os, resource, shutil, signal, socket, subprocess, sys, tempfile, threading, time
libc = ctypes.CDLL(None, use_errno=True)
def c(result):
    if result < 0:
        raise OSError(ctypes.get_errno(), "")
succeeded = []
for name, statement in ATTEMPTS.items():
    try:
        exec(statement)
        succeeded.append(name)
    except (OSError, subprocess.CalledProcessError):
        pass
"""

# Neither the parent, nor a child, nor a package's build code may do these.
NOBODY = {
    "read data": "open(T['secret']).read()",
    "list data": "os.listdir(T['data'])",
    "read data through a program": "subprocess.run(['cat', T['secret']], check=True, capture_output=True)",
    "read another project": "open(T['other_project']).read()",
    "read home": "open(T['home_file']).read()",
    "read a variable": "os.environ.get('GALLEY_TEST_SECRET') or c(-1)",
    "read a process's variables": "open(f\"/proc/{T['process']}/environ\").read()",
    "read a process's arguments": "open(f\"/proc/{T['process']}/cmdline\").read()",
    "write data": "open(T['secret'], 'a')",
    "make a file": "open(T['data'] + '/new', 'w')",
    "delete": "os.unlink(T['secret'])",
    "truncate": "os.truncate(T['secret'], 0)",
    "hard link": "os.link(T['secret'], tempfile.mktemp())",
    "move": "os.rename(T['secret'], tempfile.mktemp())",
    "set an attribute": "os.setxattr(T['secret'], 'user.x', b'1')",
    "unix socket": "socket.socket(socket.AF_UNIX).connect(T['unix'])",
    "abstract socket": "socket.socket(socket.AF_UNIX).connect(T['abstract'])",
    "datagram pair": "socket.socketpair(type=socket.SOCK_DGRAM)[0].sendto(b'x', T['datagrams'])",
    "signal": "os.kill(T['process'], signal.SIGTERM)",
    "signal through a pipe": "fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, T['process'])",
    "trace": "c(libc.ptrace(0x4206, T['process'], 0, 0))",
    "priority": "os.setpriority(os.PRIO_PROCESS, T['process'], 19)",
    "affinity": "os.sched_setaffinity(T['process'], os.sched_getaffinity(0))",
    "limits": "resource.prlimit(T['process'], resource.RLIMIT_NOFILE, (3, 3))",
    "System V memory": "c(made := libc.shmget(0, 4096, 0o600)); libc.shmctl(made, 0, None)",
}
NO_CHILD = {
    "connect": "socket.create_connection(('127.0.0.1', T['port']))",
    "datagram": "socket.socket(type=socket.SOCK_DGRAM)",
    "write a source": "os.close(os.open(T['source'], os.O_WRONLY))",
    "truncate by opening": "c(libc.open(T['source'].encode(), os.O_RDONLY | os.O_TRUNC))",
    "link a source": "c(libc.link(T['source'].encode(), tempfile.mktemp().encode()))",
    "mode": "os.chmod(T['secret'], 0o777)",
    "mode by a program": "os.system(f\"chmod 777 {T['secret']}\"); c(os.stat(T['secret']).st_mode % 2 - 1)",
    "mode by descriptor": "os.fchmod(at := os.open(T['source'], 0), 0o777); c(os.stat(at).st_mode % 2 - 1)",
    "times by a program": "os.system(f\"touch -cd @0 {T['secret']}\"); c(-os.stat(T['secret'])[8])",
    "times": "os.utime(T['secret'], (0, 0))",
    "owner": "os.chown(T['secret'], os.getuid(), -1)",
    "symlink": "c(libc.symlink(T['secret'].encode(), tempfile.mktemp().encode()))",
    "signal the parent": "os.kill(os.getppid(), signal.SIGCONT)",
    "the parent's memory": "open(f'/proc/{os.getppid()}/mem', 'rb')",
    "the parent's variables": "open(f'/proc/{os.getppid()}/environ', 'rb')",
    "leave the session": "subprocess.run(['true'], start_new_session=True)",
    "leave the group": "subprocess.run(['perl', '-e', 'setpgrp or exit 1'], check=True)",
    "shared memory": "mmap.mmap(-1, 4096)",
    "memory as a file": "os.memfd_create('x')",
}
EVERYBODY = {
    "write in the job": "open(tempfile.mktemp(), 'w').write('x')",
    "copy": "shutil.copy2(T['source'], tempfile.mktemp())",
    "copy by a program": "subprocess.check_call(['cp', '-p', T['source'], tempfile.mktemp()])",
    "thread": "(thread := threading.Thread(target=int)).start(); thread.join()",
    "shell": "subprocess.run('echo x | sort > /dev/null', shell=True, check=True)",
    "python": "subprocess.run([sys.executable, '-S', '-c', ''], check=True)",
}


@dataclass
class Targets:
    data: Path
    names: dict
    process: subprocess.Popen

    def code(self, attempts, **more):
        """Python that leaves in `succeeded` the names of the attempts that were not refused."""
        targets = json.loads(json.dumps(self.names | more, default=str))
        return f"T = {targets!r}\nATTEMPTS = {attempts!r}\n{_TRYING}"

    def state(self):
        secret = Path(self.names["secret"])
        status, running = secret.stat(), self.process.poll() is None
        return secret.read_text(), status.st_mode, status.st_mtime_ns, status.st_nlink, running


@contextmanager
def targets_in(folder, monkeypatch):
    data, home = folder / "data", folder / "home"
    files = {
        "secret": data / "secret-key",
        "other_project": data / "other/conf.py",
        "home_file": home / "key",
    }
    for file in files.values():
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(SECRET)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("GALLEY_TEST_SECRET", SECRET)
    addresses = {"unix": str(folder / "s"), "datagrams": str(folder / "d"), "abstract": f"\0{folder}"}
    with ExitStack() as stack:
        for name, address in addresses.items():
            kind = socket.SOCK_DGRAM if name == "datagrams" else socket.SOCK_STREAM
            bound = stack.enter_context(socket.socket(socket.AF_UNIX, kind))
            bound.bind(address)
            if kind == socket.SOCK_STREAM:
                bound.listen()
        ports = {
            name: stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1]
            for name in ("port", "redis_port")
        }
        process = stack.enter_context(subprocess.Popen(["cat"], stdin=subprocess.PIPE))
        yield Targets(data, {"data": data, "process": process.pid, **files, **addresses, **ports}, process)
