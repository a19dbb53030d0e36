"""Many submissions at once, in judge processes that share one fork server."""

import itertools
import multiprocessing
import os
import signal
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import AbstractContextManager
from typing import Any, TypeVar

from gnnlab.errors import SandboxError
from gnnlab.records import Result

Results = Generator[Result, None, None]
# Wraps the outcomes, and is told how many there will be.
Progress = Callable[[Iterable[Any], int], AbstractContextManager[Iterable[Any]]]
Item = TypeVar("Item")
Outcome = TypeVar("Outcome")
_task: Callable[[Any], Any]  # of this process, once it is in the pool


def default_jobs() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_judges(
    task: Callable[[Item], Outcome], items: Sequence[Item], jobs: int
) -> Generator[Outcome, None, None]:
    """The processes are forks, so `task` may hold an open judge."""
    from gnnlab.worker.confine import has_landlock  # Linux only

    # Without Landlock all workers are one user, and could read one another's folders.
    jobs = min(jobs, len(items)) if has_landlock() else 1
    if jobs <= 1:
        yield from map(task, items)
        return
    pool = ProcessPoolExecutor(jobs, multiprocessing.get_context("fork"), _adopt, (task,))
    try:
        yield from as_they_finish(pool, _perform, items, jobs)
    except BrokenProcessPool:
        raise SandboxError("a judge process was killed; finished results are saved") from None


def as_they_finish(
    pool: Executor, task: Callable[[Item], Outcome], items: Sequence[Item], jobs: int
) -> Generator[Outcome, None, None]:
    """Only a few are held at a time, so memory stays flat."""
    waiting = iter(items)
    try:
        running = {pool.submit(task, each) for each in itertools.islice(waiting, 2 * jobs)}
        while running:
            done, running = wait(running, return_when=FIRST_COMPLETED)
            running |= {pool.submit(task, each) for each in itertools.islice(waiting, len(done))}
            yield from (future.result() for future in done)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _adopt(task: Callable[[Any], Any]) -> None:
    from gnnlab.worker.confine import die_with_parent

    global _task
    _task = task
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    die_with_parent()


def _perform(item: Any) -> Any:
    return _task(item)
