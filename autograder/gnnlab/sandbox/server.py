"""The judge's handle on the fork server."""

import dataclasses
import os
import select
import shutil
import socket
import subprocess
import sys
import tempfile
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Self

from gnnlab.errors import SandboxError
from gnnlab.sandbox import gpu, paths
from gnnlab.sandbox.launch import launch
from gnnlab.worker.limits import Limits

START_SECONDS = 120


class Sandbox:
    """One warm server, shared by any number of judges.

    `handout` is the files that lie beside every notebook, and `setup` the cell that loads them.
    `device` is where tensors go, in an assignment that uses PyTorch.
    """

    def __init__(
        self,
        handout: Mapping[str, bytes],
        setup: str,
        limits: Limits,
        secrets: Collection[Path],
        device: str | None = None,
    ) -> None:
        if sys.platform != "linux":
            raise SandboxError("the sandbox needs Linux")
        self.handout = handout
        self.limits = limits
        self.on_gpu = device not in (None, "cpu")
        self.variables = _torch_environment(device)
        started = launch()
        self.root, self._control, self._log = started.root, started.control, started.log
        self._process = started.process
        self._is_ready = False
        readable = [started.home, *paths.readable([self.root, *secrets])]
        started.brief(
            {
                "root": str(self.root),
                "handout": dict(handout),
                "setup": setup,
                "device": device,
                "variables": self.variables,
                "limits": dataclasses.asdict(limits),
                "readable": [str(path) for path in readable],
                "listable": [str(path) for path in paths.library_folders() if path.is_dir()],
            }
        )

    def new_folder(self) -> Path:
        if not self._is_ready:
            ready = select.select([self._control], [], [], START_SECONDS)[0]
            if not (ready and self._control.recv(16)):
                raise self.failure()
            self._is_ready = True
        self.insist_on_room()
        return Path(tempfile.mkdtemp(dir=self.root))

    def insist_on_room(self) -> None:
        """Or a student would lose points for failing to write a file."""
        try:
            free = shutil.disk_usage(self.root).free
        except FileNotFoundError:
            raise self.failure() from None
        if free < self.limits.disk_mb << 20:
            raise SandboxError(f"the disk that holds {self.root.parent} is full")

    def fork(self, scratch: Path) -> tuple[socket.socket, socket.socket]:
        """Ask for a worker. Returns its channel and its leash."""
        (channel, their_channel), (leash, their_leash) = socket.socketpair(), socket.socketpair()
        with their_channel, their_leash:
            try:
                theirs = [their_channel.fileno(), their_leash.fileno()]
                socket.send_fds(self._control, [os.fsencode(scratch)], theirs)
            except OSError:
                raise self.failure() from None
        return channel, leash

    def failure(self) -> SandboxError:
        log = os.pread(self._log.fileno(), 1 << 20, 0).decode(errors="replace").strip()
        return SandboxError(f"the fork server stopped: {log.rpartition(chr(10))[2] or 'killed'}")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._control.shutdown(socket.SHUT_RDWR)
        self._control.close()
        if self._process.wait() != 0:
            remove_tree(self.root)
        self._log.close()


def _torch_environment(device: str | None) -> dict[str, str]:
    if device is None:
        return {}
    cards = {"CUDA_VISIBLE_DEVICES": ""} if device == "cpu" else gpu.ASSIGNED
    return {
        "CUDA_CACHE_DISABLE": "1",
        "CUDA_MODULE_LOADING": "LAZY",
        "MKL_NUM_THREADS": "1",
        **cards,
    }


def remove_tree(path: Path) -> None:
    # Unlike shutil.rmtree, rm copes with any depth.
    subprocess.run(["/bin/rm", "-rf", path], check=False)
