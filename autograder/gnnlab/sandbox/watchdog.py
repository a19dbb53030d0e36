"""Holding a worker to the limits that the kernel cannot enforce by itself."""

import os
import time
from pathlib import Path

from gnnlab.errors import SandboxError
from gnnlab.kit.failures import Kind, Stopped
from gnnlab.worker.limits import Limits

TICK_SECONDS = 0.05
_STALL_FACTOR = 100


def past_limit(kind: Kind, limits: Limits) -> str:
    return {
        Kind.MEMORY: f"Your code went past the memory limit of {limits.memory_mb} MB.",
        Kind.DISK: f"Your code went past the disk limit of {limits.disk_mb} MB "
        f"in {limits.files} files.",
        Kind.PROCESSES: f"Your code went past the limit of one process and {limits.threads} "
        "threads.",
    }[kind]


class Watchdog:
    """Charges time spent computing or asleep, and none spent waiting for a busy machine."""

    def __init__(self, pid: int, scratch: Path, limits: Limits) -> None:
        self._stat = Path(f"/proc/{pid}/stat")
        self._scratch = scratch
        self._limits = limits
        self.spent = 0.0
        self.start(0)

    def start(self, seconds: float) -> None:
        self._allowed = seconds
        self._started = self._looked = time.monotonic()
        self._first_cpu: float | None = None
        self._asleep = self._charged = 0.0

    def allow(self, seconds: float) -> None:
        """At least this long, since the clock started."""
        self._allowed = max(self._allowed, seconds)

    def look(self) -> bool:
        """Raise if a limit is broken, and say whether the worker still lives."""
        now = time.monotonic()
        if now - self._looked < TICK_SECONDS:
            return True
        self._looked = now
        try:
            fields = self._stat.read_bytes().rpartition(b") ")[2].split()
        except OSError:
            return False
        state, threads = fields[0], int(fields[17])
        cpu = (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")
        if state == b"Z":
            return False
        if self._first_cpu is None:
            self._first_cpu = cpu
        if state not in (b"R", b"D"):
            self._asleep += TICK_SECONDS
        charged = max(cpu - self._first_cpu, self._asleep)
        self.spent += charged - self._charged
        self._charged = charged
        if threads > self._limits.threads:
            raise Stopped(Kind.PROCESSES, past_limit(Kind.PROCESSES, self._limits))
        self.weigh_scratch()
        if charged > self._allowed:
            raise Stopped(Kind.TIMEOUT, f"Your code timed out after {self._allowed:g} seconds.")
        if now - self._started > _STALL_FACTOR * max(self._allowed, 2):
            raise SandboxError("the machine is too busy to give the worker any time")
        return True

    def weigh_scratch(self) -> None:
        size = count = 0
        folders = [os.fspath(self._scratch)]
        while folders:
            try:
                with os.scandir(folders.pop()) as entries:
                    for entry in entries:
                        count += 1
                        size += entry.stat(follow_symlinks=False).st_size
                        if entry.is_dir(follow_symlinks=False):
                            folders.append(entry.path)
                        if count > self._limits.files:
                            break
            except (FileNotFoundError, NotADirectoryError):
                continue  # the worker is changing it
            except OSError:
                count = self._limits.files + 1  # nested deeper than a path can say
            if count > self._limits.files or size > self._limits.disk_mb << 20:
                raise Stopped(Kind.DISK, past_limit(Kind.DISK, self._limits))
