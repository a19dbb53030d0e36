"""The fork server: imports the libraries once, then forks one worker for each submission.

Workers inherit its memory, so it is never told a solution, a check or a submission. A judge sends
it a scratch folder and two sockets. The worker talks on the first. The second is a leash: when
the judge lets go, or dies, the worker is killed and its exit status sent back.
"""

import contextlib
import gc
import importlib
import os
import pickle
import selectors
import signal
import socket
import subprocess
import sys
import tempfile
import traceback
import warnings
from pathlib import Path
from typing import Any, NoReturn

import seccompy

from gnnlab.kit import codec
from gnnlab.kit.shell import Shell
from gnnlab.worker import confine
from gnnlab.worker.frames import frame
from gnnlab.worker.limits import Limits
from gnnlab.worker.serve import serve
from gnnlab.worker.syscalls import build_filter

_LIBRARIES = """
    matplotlib.backends.backend_agg matplotlib.pyplot
    scipy.linalg scipy.sparse.csgraph scipy.sparse.linalg scipy.special statistics
"""
_WARM_UP = """
import numpy, scipy
numpy.linalg.eigh(numpy.random.default_rng(0).random((9, 9)) @ numpy.eye(9))
repr(scipy.sparse.csr_array(numpy.eye(2)).toarray())
del numpy, scipy
%matplotlib inline
"""


class Server:
    def __init__(self, settings: dict[str, Any]) -> None:
        self._settings = settings
        self._on_gpu = settings["device"] not in (None, "cpu")
        self._filter = build_filter(self._on_gpu)
        self._shell = Shell()
        self._workers: dict[socket.socket, int] = {}
        warnings.simplefilter("ignore")
        # Each looks for libc on first use, which takes a process.
        seccompy.supported()
        confine.has_landlock()
        if settings["device"]:
            _warm_up_torch()
        for source in (_WARM_UP, settings["setup"]):
            if problems := self._shell.run(source, "<setup>"):
                raise RuntimeError(f"the setup cell failed: {problems[0]['message']}")
        self._last_descriptor = max(int(path.name) for path in Path("/proc/self/fd").iterdir())
        gc.freeze()  # or each worker's collector would copy every page
        gc.enable()

    def run(self, control: socket.socket) -> None:
        selector = selectors.PollSelector()
        selector.register(control, selectors.EVENT_READ)
        while True:
            for key, _ in selector.select():
                if key.fileobj is not control:
                    selector.unregister(key.fileobj)
                    self._end(key.data)
                    continue
                scratch, sockets, _, _ = socket.recv_fds(control, 4096, 2)
                if not scratch:
                    return
                channel, leash = (socket.socket(fileno=fd) for fd in sockets)
                self._last_descriptor = max(self._last_descriptor, *sockets)
                with channel:
                    pid = os.fork()
                    if pid == 0:
                        self._become_worker(channel, Path(os.fsdecode(scratch)))
                self._workers[leash] = pid
                selector.register(leash, selectors.EVENT_READ, leash)

    def end_all(self) -> None:
        for leash in list(self._workers):
            self._end(leash)

    def _end(self, leash: socket.socket) -> None:
        pid = self._workers.pop(leash)
        os.kill(pid, signal.SIGKILL)
        status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        with leash, contextlib.suppress(OSError):
            leash.sendall(str(status).encode())

    def _become_worker(self, channel: socket.socket, scratch: Path) -> NoReturn:
        try:
            try:
                self._isolate(channel, scratch)
                greeting: int | str = os.getpid()
            except Exception:
                greeting = traceback.format_exc(limit=0).strip()
            channel.sendall(frame(codec.encode(greeting)))
            if isinstance(greeting, int):
                serve(channel, self._shell, scratch, self._settings["device"])
        finally:
            os._exit(1)

    def _isolate(self, channel: socket.socket, scratch: Path) -> None:
        null = os.open(os.devnull, os.O_RDWR)
        for standard in (0, 1, 2):
            os.dup2(null, standard)
        # With a bound, since some builds of Python close one number at a time.
        os.closerange(3, channel.fileno())
        os.closerange(channel.fileno() + 1, self._last_descriptor + 1)
        os.chdir(scratch)
        os.environ["HOME"] = os.environ["TMPDIR"] = tempfile.tempdir = str(scratch)
        settings = self._settings
        limits = Limits(**settings["limits"])
        readable, listable = settings["readable"], settings["listable"]
        confine.confine(scratch, readable, listable, limits, self._filter, self._on_gpu)


def _warm_up_torch() -> None:
    """With no backward pass and no GPU, after either of which PyTorch cannot fork."""
    import torch

    from gnnlab.kit.budget import budget  # which a worker could not read
    from gnnlab.kit.device import DeviceRules

    with DeviceRules("cpu"), budget(1):
        (torch.eye(2).to_sparse_csr() @ torch.eye(2)).sum()


def main() -> None:
    gc.disable()  # the libraries make little garbage, and much to look through
    given = set(os.environ)
    for library in _LIBRARIES.split():
        importlib.import_module(library)
    control = socket.socket(fileno=int(sys.argv[1]))
    if not control.recv(16):
        return
    settings = pickle.load(sys.stdin.buffer)
    os.environ.update(settings["variables"])
    root = Path(settings["root"])
    os.umask(0o077)
    status = 1
    try:
        _furnish(root, settings.pop("handout"))
        server = Server(settings)
        for name in os.environ.keys() - given - settings["variables"].keys():
            del os.environ[name]  # set by libraries as they load; the probe admits no strangers
        try:
            control.send(b"ready")
            server.run(control)
        finally:
            server.end_all()
        status = 0
    except Exception as error:
        print(repr(error), file=sys.__stderr__, flush=True)
    finally:
        # Done here so that nothing is left even when the grader is killed. Renamed first, so
        # that a judge that is still at work can add nothing.
        with contextlib.suppress(OSError):
            root = root.rename(f"{root}-ended")
        subprocess.run(["/bin/rm", "-rf", root], check=False)
        os._exit(status)


def _furnish(root: Path, handout: dict[str, bytes]) -> None:
    (root / "handout").mkdir(parents=True)
    root.chmod(0o711)
    os.chdir(root / "handout")
    os.environ["HOME"] = os.environ["IPYTHONDIR"] = str(root / "handout")
    for name, content in handout.items():
        Path(name).write_bytes(content)
