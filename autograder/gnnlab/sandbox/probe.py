"""Trying the sandbox's promises, on the real paths, before any stranger's code runs."""

import os
import socket
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from gnnlab.errors import SandboxError
from gnnlab.kit import codec
from gnnlab.kit.failures import Failure
from gnnlab.kit.student import read_reply
from gnnlab.sandbox.launch import environment
from gnnlab.sandbox.server import Sandbox
from gnnlab.sandbox.worker import Worker


def probe(sandbox: Sandbox, secrets: Iterable[Path]) -> None:
    """Raise SandboxError unless a worker fails at everything it should."""
    with (
        tempfile.NamedTemporaryFile(dir=sandbox.new_folder()) as outside,
        socket.create_server(("127.0.0.1", 0)) if _has_loopback() else socket.socket() as listener,
        Worker(sandbox, {}) as worker,
    ):
        targets = {
            "secrets": [os.fsencode(path.resolve()) for path in secrets if path.is_file()],
            "outside": outside.name,
            "temporary": str(sandbox.root.parent),
            "port": listener.getsockname()[1],
            "judge": os.getpid(),
            "variables": [*environment(), *sandbox.variables, "TMPDIR"],
            "memory": ((2 if sandbox.on_gpu else 1) * sandbox.limits.memory_mb + 64) << 20,
        }
        request = {
            "action": "drive",
            "names": [],
            "args": [_attempts],
            "kwargs": {"targets": targets},
        }
        try:
            worker.send(codec.encode(request | {"without": ()}, functions=True), 10)
            breaches = read_reply(worker.receive())[0]
        except Failure as failure:
            raise SandboxError(f"the sandbox cannot run code: {failure}") from None
        if Path(outside.name).stat().st_mode & 0o777 != 0o600:
            breaches.append("change another file's mode")
    if breaches:
        summary = {breach.partition("/")[0]: breach for breach in breaches}.values()  # one a kind
        raise SandboxError(f"student code here could {'; '.join(summary)}")


def _has_loopback() -> bool:
    with socket.socket() as trial:
        try:
            trial.bind(("127.0.0.1", 0))
        except OSError:
            return False
    return True


def _attempts(_: dict[str, Any], targets: dict[str, Any]) -> list[str]:
    """Runs in the worker."""
    import contextlib
    import mmap
    import os
    import socket
    from collections.abc import Iterator
    from pathlib import Path

    breaches = []

    @contextlib.contextmanager
    def attempt(breach: str) -> Iterator[None]:
        with contextlib.suppress(OSError):
            yield
            breaches.append(breach)

    for secret in [*targets["secrets"], f"/proc/{targets['judge']}/environ"]:
        with attempt(f"read {os.fsdecode(secret)}"):
            os.close(os.open(secret, os.O_RDONLY))
    outside = Path(targets["outside"])
    for shared in (
        outside.parent,
        targets["temporary"],
        "/tmp",
        "/var/tmp",
        "/dev/shm",
        "/run/lock",
    ):
        with attempt(f"write in {shared}"):
            Path(shared, f"{outside.name}.written").touch()
            Path(shared, f"{outside.name}.written").unlink()
    with contextlib.suppress(OSError):
        outside.chmod(0o644)
    for kind in (socket.SOCK_STREAM, socket.SOCK_DGRAM):
        with attempt("use the network"), socket.socket(type=kind) as connection:
            connection.connect(("127.0.0.1", targets["port"]))
    with attempt("reach the host's sockets"):
        socket.socket(socket.AF_UNIX).close()
    with attempt("signal the grader"):
        os.kill(targets["judge"], 0)
    with attempt("start processes"):
        if os.fork() == 0:
            os._exit(0)
    with attempt("take unlimited memory"):
        mmap.mmap(-1, targets["memory"]).close()
    if os.geteuid() == 0:
        breaches.append("run as root")
    if set(os.environ) - set(targets["variables"]):
        breaches.append("read the grader's environment variables")
    # A library that cannot be read would turn right answers into wrong ones.
    for library in (os, __import__("numpy"), __import__("scipy")):
        Path(str(library.__file__)).read_bytes()
    Path("scratch").write_bytes(b"writable")
    return breaches
