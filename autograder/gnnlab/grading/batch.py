"""Many submissions at once, in judge processes that share one fork server."""

import itertools
import multiprocessing
import os
import signal
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool

from gnnlab.errors import SandboxError
from gnnlab.grading.judge import Judge
from gnnlab.intake.students import Submission
from gnnlab.records import Result

Results = Generator[Result, None, None]
_judge: Judge  # of this process, once it is in the pool


def default_jobs() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def grade_all(judge: Judge, submissions: Sequence[Submission], jobs: int) -> Results:
    from gnnlab.worker.confine import has_landlock  # Linux only

    # Without Landlock all workers are one user, and could read one another's folders.
    jobs = min(jobs, len(submissions)) if has_landlock() else 1
    if jobs <= 1:
        yield from map(judge.grade, submissions)
        return
    pool = ProcessPoolExecutor(jobs, multiprocessing.get_context("fork"), _adopt, (judge,))
    try:
        yield from as_they_finish(pool, _grade, submissions, jobs)
    except BrokenProcessPool:
        raise SandboxError("a judge process was killed; finished results are saved") from None


def as_they_finish(
    pool: Executor, grade: Callable[[Submission], Result], all_: Sequence[Submission], jobs: int
) -> Results:
    """Only a few are held at a time, so memory stays flat."""
    waiting = iter(all_)
    try:
        running = {pool.submit(grade, each) for each in itertools.islice(waiting, 2 * jobs)}
        while running:
            done, running = wait(running, return_when=FIRST_COMPLETED)
            running |= {pool.submit(grade, each) for each in itertools.islice(waiting, len(done))}
            yield from (future.result() for future in done)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _adopt(judge: Judge) -> None:
    from gnnlab.worker.confine import die_with_parent

    global _judge
    _judge = judge
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    die_with_parent()


def _grade(submission: Submission) -> Result:
    return _judge.grade(submission)
