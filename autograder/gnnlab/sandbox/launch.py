"""Starting the fork server's process, which imports its libraries before it is told anything."""

import contextlib
import os
import pickle
import site
import socket
import subprocess
import sys
import tempfile
import uuid
from pathlib import Path

import platformdirs

from gnnlab.sandbox import paths

BOOT = "from gnnlab.worker.server import main; main()"
_spares: list["Launch"] = []


class Launch:
    def __init__(self) -> None:
        # The server makes it, so that there is no moment at which a killed grader would leave it.
        self.root = Path(tempfile.gettempdir(), f"gnnlab-{uuid.uuid4().hex[:16]}").resolve()
        self.home = self.root / "handout"
        self.control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self.log = tempfile.TemporaryFile()  # noqa: SIM115
        self._settings = tempfile.TemporaryFile()  # noqa: SIM115
        with theirs:
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-s", "-c", BOOT, str(theirs.fileno())],
                stdin=self._settings,
                stdout=self.log,
                stderr=self.log,
                pass_fds=[theirs.fileno()],
                cwd="/",
                env=environment(),
                start_new_session=True,
            )

    def brief(self, settings: dict[str, object]) -> None:
        """Through a file, which unlike a pipe does not wait for the server to read it."""
        with self._settings:
            pickle.dump(settings, self._settings)
            self._settings.seek(0)
        with contextlib.suppress(OSError):  # a server that has died is reported when it is needed
            self.control.send(b"go")


def start_early() -> None:
    """Let a server warm up while this process does. If it is never used, it ends with this one."""
    if sys.platform == "linux":
        _spares.append(Launch())


def launch() -> Launch:
    return _spares.pop() if _spares else Launch()


def environment() -> dict[str, str]:
    usual = {Path(folder).resolve() for folder in site.getsitepackages()}
    folders = [
        path for path in [paths.ENGINE.parent, *paths.package_folders()] if path not in usual
    ]
    # Some processors need these for right results, and some Pythons the last to start at all.
    kept = ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "LD_LIBRARY_PATH")
    return {name: os.environ[name] for name in kept if name in os.environ} | {
        "GNNLAB_GRADING": "1",
        # Until the server has a folder. Indexing the fonts would make a home that is missing.
        "HOME": os.devnull,
        "IPYTHONDIR": os.devnull,
        "LC_ALL": "C.UTF-8",
        "MALLOC_ARENA_MAX": "1",
        "MPLBACKEND": "agg",
        "MPLCONFIGDIR": str(platformdirs.user_cache_path("gnnlab") / "matplotlib"),
        "OMP_NUM_THREADS": "1",
        "OPENBLAS_NUM_THREADS": "1",
        "PYTHONHASHSEED": "0",
        "PYTHONPATH": os.pathsep.join(map(str, folders)),
        "PYTHONUTF8": "1",
    }
