"""A batch on a Dask cluster. Each node runs the same judge and confined worker as one machine."""

import atexit
import contextlib
import ipaddress
import logging
import tempfile
import threading
import time
import uuid
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import gnnlab
from gnnlab.authoring.assignment import Assignment
from gnnlab.errors import GnnlabError, SandboxError
from gnnlab.grading.batch import Results, as_they_finish
from gnnlab.grading.judge import Judge, result_of
from gnnlab.grading.local import local_judge
from gnnlab.intake.choosing import Work
from gnnlab.intake.students import Submission
from gnnlab.peers import snapshot
from gnnlab.records import Result

NO_WORKERS_SECONDS = 120
# On a node: the judge of the latest batch, which one thread uses at a time.
_judges: dict[str, tuple[Judge, str]] = {}
_opened = contextlib.ExitStack()
_turn = threading.Lock()
atexit.register(_opened.close)


class Cluster:
    def __init__(self, client: Any, assignment: Assignment, device: str) -> None:
        self._client, self._assignment = client, assignment
        self._ended = threading.Event()
        self.batch = uuid.uuid4().hex
        content = snapshot.snapshot(assignment.course)
        # A task and not scattered data, which would be lost with the node that held it.
        self._brief = client.submit(
            tuple, [self.batch, gnnlab.__version__, assignment.name, device]
        )
        self._course = client.submit(bytes, content)
        try:
            self.environment = f"{self._ask(None)}, on Dask"
        except Exception as error:
            raise GnnlabError(f"the cluster cannot grade: {error}") from None

    def grade(self, submissions: Sequence[Submission], jobs: int) -> Results:
        """Files are read here, so that nodes need no shared file system."""

        def grade_one(submission: Submission) -> Result:
            return result_of(self._assignment, submission, self._ask)

        jobs = max(jobs, 2 * sum(self._client.nthreads().values()))
        try:
            yield from as_they_finish(ThreadPoolExecutor(jobs), grade_one, submissions, jobs)
        finally:
            self._ended.set()

    def _ask(self, work: Work | None) -> Any:
        try:
            return self._wait_for(work)
        except Exception:  # Dask has many kinds for this
            if self._client.status != "running":
                raise SandboxError("the scheduler was lost") from None
            raise

    def _wait_for(self, work: Work | None) -> Any:
        if self._ended.is_set():
            raise SandboxError("the cluster has no workers left")
        task = self._client.submit(
            _on_node, self._brief, self._course, _Sealed(work), pure=False, retries=2
        )
        patience = time.monotonic() + NO_WORKERS_SECONDS
        while not self._ended.is_set():
            with contextlib.suppress(TimeoutError):
                return task.result(timeout=1)
            if self._client.nthreads():
                patience = time.monotonic() + NO_WORKERS_SECONDS
            elif time.monotonic() > patience:
                self._ended.set()
        raise SandboxError(f"the cluster had no workers for {NO_WORKERS_SECONDS} seconds")


@contextlib.contextmanager
def open_cluster(address: str, assignment: Assignment, device: str) -> Iterator[Cluster]:
    try:
        from distributed import Client
    except ImportError:
        raise GnnlabError("install Dask, with `pip install '.[dask]'` in gnnlab's folder") from None
    if not (address.startswith("tls://") or _is_loopback(address)):
        raise GnnlabError("solutions and submissions cross the network: give a tls:// address")
    logging.getLogger("distributed").setLevel(logging.ERROR)
    try:
        client = Client(address, set_as_default=False)
    except (OSError, RuntimeError, TypeError, ValueError) as error:
        cause = error.__cause__ or error
        raise GnnlabError(f"cannot reach the scheduler at {address}: {cause}") from None
    with client:
        cluster = Cluster(client, assignment, device)
        try:
            yield cluster
        finally:
            with contextlib.suppress(OSError):
                if client.status == "running":
                    client.run(_forget, cluster.batch, on_error="ignore")


class _Sealed:
    """Dask would look inside a dataclass, and take a student's text for one of its keys."""

    def __init__(self, work: Work | None) -> None:
        self.work = work


def _on_node(brief: Sequence[str], course: bytes, sealed: _Sealed) -> Result | str:
    """Without work, says what it would grade with."""
    batch, version, name, device = brief
    if version != gnnlab.__version__:
        raise SandboxError(f"a node has gnnlab {gnnlab.__version__}, and this machine {version}")
    with _turn:
        if batch not in _judges:
            _close()
            _judges[batch] = _open(course, name, device)
        judge, environment = _judges[batch]
        try:
            return judge.grade_work(sealed.work) if sealed.work else environment
        except SandboxError:
            _close()  # the retry gets a new fork server
            raise


def _open(course: bytes, name: str, device: str) -> tuple[Judge, str]:
    from gnnlab.worker.confine import has_landlock  # Linux only

    if not has_landlock():  # workers of one node could read one another's folders
        raise SandboxError("a node has no Landlock")
    path = Path(_opened.enter_context(tempfile.TemporaryDirectory()), "course.zip")
    path.write_bytes(course)
    assignment = _opened.enter_context(snapshot.opened(path, name))
    return _opened.enter_context(local_judge(assignment, [path], device, logging.warning))


def _forget(batch: str) -> None:
    with _turn:
        if batch in _judges:
            _close()


def _close() -> None:
    _judges.clear()
    _opened.close()


def _is_loopback(address: str) -> bool:
    host = urlsplit(address if "//" in address else f"//{address}").hostname or ""
    with contextlib.suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host == "localhost"
