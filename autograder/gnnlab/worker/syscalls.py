"""The system calls that student code may make. All others fail with EPERM."""

import contextlib
import errno
import fcntl
import os
import socket
import termios

from seccompy import Action, CmpOp, Filter
from seccompy.filter import Args, FilterFlag

_CLONE_THREAD = 0x10000

_ALLOWED = """
    read readv pread64 write writev pwrite64 lseek close close_range dup dup2 dup3 pipe pipe2
    stat lstat fstat newfstatat statx access faccessat faccessat2 readlink readlinkat getdents64
    getcwd chdir fchdir rmdir unlink unlinkat rename renameat renameat2 ftruncate fsync fdatasync
    brk mmap munmap mremap mprotect msync futex set_robust_list rseq membarrier madvise
    rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall alarm setitimer pause
    poll ppoll select pselect6 epoll_create1 epoll_ctl epoll_wait epoll_pwait sendto recvfrom
    getsockname nanosleep clock_nanosleep clock_gettime clock_getres gettimeofday time times
    getpid getppid gettid getuid geteuid getgid getegid getresuid getgroups getrusage getrandom
    uname sysinfo sched_yield sched_getaffinity exit exit_group
"""
# Landlock does not cover these. They report success, so that copying a file still works.
_WITHOUT_EFFECT = "chmod fchmod fchmodat utimensat"


def build_filter(gpu: bool) -> Filter:
    # For every thread, as the GPU's driver has started its own by then.
    rules = Filter(default=Action.ERRNO | errno.EPERM, flags=FilterFlag.TSYNC)

    def allow(names: str, *alternatives: Args) -> None:
        for name in names.split():
            # aarch64 lacks the older calls.
            with contextlib.suppress(ValueError):
                for args in alternatives or [None]:
                    rules.allow(name, args=args)

    def fail(names: str, error: int) -> None:
        for name in names.split():
            with contextlib.suppress(ValueError):
                rules.errno(name, error)

    def bits(index: int, mask: int, value: int) -> Args:
        return [(index, CmpOp.MASKED_EQ, value, mask)]

    allow(_ALLOWED)
    fail(_WITHOUT_EFFECT, 0)
    # Before Landlock's third version, O_TRUNC on a read-only open would empty any file.
    for name, flags in [("open", 1), ("openat", 2)]:
        writing = [bits(flags, os.O_ACCMODE, mode) for mode in (os.O_WRONLY, os.O_RDWR)]
        allow(name, bits(flags, os.O_TRUNC, 0), *writing)
    # A folder that its owner cannot enter could hide files from the disk limit.
    allow("mkdir", bits(1, 0o700, 0o700))
    allow("mkdirat", bits(2, 0o700, 0o700))
    # Threads, but no processes. clone3's flags cannot be inspected; libc falls back on clone.
    allow("clone", bits(0, _CLONE_THREAD, _CLONE_THREAD))
    fail("clone fork vfork", errno.EAGAIN)
    fail("clone3", errno.ENOSYS)
    # asyncio needs a pair. A datagram pair could be re-aimed at a socket of the host.
    allow("socketpair", bits(1, 0xF, socket.SOCK_STREAM))
    # F_SETOWN and its ioctl twins are left out, as they send signals.
    commands = "F_DUPFD F_DUPFD_CLOEXEC F_GETFD F_SETFD F_GETFL F_SETFL"
    allow("fcntl", *({1: getattr(fcntl, name)} for name in commands.split()))
    allow("ioctl", {1: termios.FIONBIO}, {1: termios.FIOCLEX}, {1: termios.FIONCLEX})
    if gpu:
        allow("eventfd2 get_mempolicy")
        # The driver's requests have the type 'F' ('G' under WSL). Its memory manager's are small
        # numbers, but for the two that start and stop it.
        drivers = [bits(1, 0xFE00, 0x4600), bits(1, 0xFFFFF800, 0), bits(1, 0xFFFFFFFC, 0x30000000)]
        allow("ioctl", *drivers)
    fail("ioctl", errno.ENOTTY)
    allow("prlimit64", {0: 0, 2: 0})  # reading its own limits
    assert rules.program  # compiled now, and not once a fork
    return rules
