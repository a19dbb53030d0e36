"""How a fresh worker gives up its rights, before it sees any student code."""

import contextlib
import ctypes
import functools
import os
import resource
import signal
from collections.abc import Mapping, Sequence
from pathlib import Path

import landlockpy
from landlockpy import AccessFS, Ruleset
from seccompy import Filter

from gnnlab.worker import cuda
from gnnlab.worker.limits import Limits

NOBODY = 65534
_PR_SET_PDEATHSIG, _PR_SET_KEEPCAPS = 1, 8
_CAP_SETUID, _CAPABILITY_VERSION_3 = 7, 0x20080522
_OPEN_FILES, _OPEN_FILES_ON_GPU = 64, 256
_LIFETIME_CPU_SECONDS = 600
_SCRATCH_RIGHTS = (
    AccessFS.READ_FILE | AccessFS.READ_DIR | AccessFS.WRITE_FILE | AccessFS.TRUNCATE
    | AccessFS.MAKE_REG | AccessFS.MAKE_DIR | AccessFS.REMOVE_FILE | AccessFS.REMOVE_DIR
    | AccessFS.REFER
)  # fmt: skip
_libc = ctypes.CDLL(None, use_errno=True)


def confine(
    scratch: Path,
    readable: Sequence[str],
    listable: Sequence[str],
    limits: Limits,
    calls: Filter,
    gpu: bool,
) -> None:
    limit_resources(limits, gpu)
    restrict_files(scratch, readable, listable, cuda.files() if gpu else {})
    drop_root(scratch)
    die_with_parent()
    if gpu:
        cuda.start(limits)  # only now, so that the driver's threads are confined too
        limit_memory(2 * limits.memory_mb)  # memory on the GPU takes addresses as well
    restrict_syscalls(calls)


@functools.cache
def has_landlock() -> bool:
    try:
        return landlockpy.abi_version() > 0
    except OSError:
        return False


def limit_resources(limits: Limits, gpu: bool) -> None:
    if not gpu:  # the driver reserves terabytes of addresses as it starts
        limit_memory(limits.memory_mb)
    # The kernel counts threads by user. The judge enforces the exact limit; this stops a flood.
    machine_threads = int(Path("/proc/loadavg").read_text().split()[3].partition("/")[2])
    with contextlib.suppress(OSError):  # if memory runs out, the kernel should pick a worker
        Path("/proc/self/oom_score_adj").write_text("1000")
    for which, most in [
        (resource.RLIMIT_FSIZE, limits.disk_mb << 20),
        (resource.RLIMIT_NPROC, machine_threads + 8 * limits.threads),
        (resource.RLIMIT_NOFILE, _OPEN_FILES_ON_GPU if gpu else _OPEN_FILES),
        (resource.RLIMIT_CPU, _LIFETIME_CPU_SECONDS),
        (resource.RLIMIT_CORE, 0),
    ]:
        _lower(which, most)


def limit_memory(megabytes: int) -> None:
    in_use = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    _lower(resource.RLIMIT_AS, in_use + (megabytes << 20))


def restrict_files(
    scratch: Path, readable: Sequence[str], listable: Sequence[str], more: Mapping[str, AccessFS]
) -> None:
    if not has_landlock():
        return  # file modes must do, and the probe finds out whether they do
    with Ruleset() as rules:
        for path in readable:
            rules.allow_path(path, AccessFS.READ_FILE)
        for path in listable:
            rules.allow_path(path, AccessFS.READ_DIR)
        for path, rights in more.items():
            rules.allow_path(path, rights)
        rules.allow_path(os.devnull, AccessFS.READ_FILE | AccessFS.WRITE_FILE | AccessFS.TRUNCATE)
        rules.allow_path(scratch, _SCRATCH_RIGHTS)
        rules.restrict()


def drop_root(scratch: Path) -> None:
    if os.geteuid() != 0:
        return
    if not has_landlock():
        for path in [scratch, *scratch.rglob("*")]:
            os.chown(path, NOBODY, NOBODY)
    _checked(_libc.prctl(_PR_SET_KEEPCAPS, 1, 0, 0, 0))
    os.setgroups([])
    os.setresgid(NOBODY, NOBODY, NOBODY)
    os.setresuid(NOBODY, NOBODY, NOBODY)
    if has_landlock():
        # Python may live where only root can go, such as /root. Landlock decides what is read.
        _set_capabilities(1 << _CAP_SETUID)
        _libc.setfsuid(0)
    _set_capabilities(0)


def die_with_parent() -> None:
    _checked(_libc.prctl(_PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0))


def restrict_syscalls(calls: Filter) -> None:
    calls.load()


def _lower(which: int, most: int) -> None:
    ceiling = resource.getrlimit(which)[1]
    allowed = most if ceiling == resource.RLIM_INFINITY else min(most, ceiling)
    resource.setrlimit(which, (allowed, allowed))


def _set_capabilities(mask: int) -> None:
    header = (ctypes.c_uint32 * 2)(_CAPABILITY_VERSION_3, 0)
    _checked(_libc.capset(header, (ctypes.c_uint32 * 6)(mask, mask)))


def _checked(status: int) -> None:
    if status != 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
