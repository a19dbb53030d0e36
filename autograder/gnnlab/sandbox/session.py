"""A submission loaded in a worker. After a hang or a crash it is loaded again in a new one."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any, Self

from gnnlab.errors import Unreadable
from gnnlab.kit import codec
from gnnlab.kit.calls import MAX_TEXT
from gnnlab.kit.failures import LIMITS, Failure, Kind, Stopped
from gnnlab.kit.records import CellProblem
from gnnlab.kit.student import read_failure, read_reply
from gnnlab.sandbox.server import Sandbox
from gnnlab.sandbox.watchdog import past_limit
from gnnlab.sandbox.worker import Worker

MAX_STOPS = 12
HASTY_SECONDS = 0.3
_HASTY_STOPS = 4
_PROBLEMS_PER_CELL = 5
_CUT_SHORT = "This timed out. No score depends on it, so it was not waited for."


class TooHasty(Exception):
    """The cells need their full time."""


class Session:
    """`cells` maps each code cell's number to its source; `files` lie beside the notebook.

    A `hasty` session gives cells little time, and lists in `cut_short` the lines that needed more.
    """

    def __init__(
        self,
        sandbox: Sandbox,
        cells: Mapping[int, str],
        files: Mapping[str, bytes],
        cell_seconds: float | None = None,
        hasty: bool = False,
    ) -> None:
        self._sandbox = sandbox
        self._cell_seconds = cell_seconds or sandbox.limits.cell_seconds
        self._hasty = hasty and self._cell_seconds > HASTY_SECONDS
        self.cut_short: list[str] = []
        self._cells = cells
        self._files = files
        self._worker: Worker | None = None
        # By cell, the first lines of statements that stopped a worker; 0 for the whole cell.
        self._fatal_lines: defaultdict[int, list[int]] = defaultdict(list)
        self._stops: list[CellProblem] = []
        self.problems: list[CellProblem] = []
        self.output = ""

    def __enter__(self) -> Self:
        self._loaded()
        return self

    def __exit__(self, *_: object) -> None:
        self._discard()

    def ask(self, request: bytes) -> bytes:
        worker = self._loaded()
        try:
            worker.send(request, self._sandbox.limits.call_seconds)
            reply = worker.receive()
            worker.watchdog.weigh_scratch()
            self._refuse_fatal(reply)
        except Stopped:
            self._discard()
            raise
        return reply

    def _refuse_fatal(self, reply: bytes) -> None:
        if reply.startswith(b'{"dict":[["value"', 4):
            return  # the usual case, which the check will decode anyway
        try:
            read_reply(reply)
        except Stopped as stop:
            raise self._named(stop) from None
        except Failure:
            pass

    def _named(self, stop: Stopped) -> Stopped:
        if stop.kind not in LIMITS:
            return stop
        return Stopped(stop.kind, past_limit(stop.kind, self._sandbox.limits), trace=stop.trace)

    def _discard(self) -> None:
        if self._worker:
            self._worker.close()
        self._worker = None

    def _loaded(self) -> Worker:
        while self._worker is None:
            if len(self.cut_short) > _HASTY_STOPS:
                raise TooHasty
            if len(self._stops) > MAX_STOPS:
                raise Unreadable(f"its cells hung or crashed more than {MAX_STOPS} times")
            self._worker = Worker(self._sandbox, self._files)
            try:
                self._run_cells(self._worker)
            except Stopped:
                self._discard()
            except BaseException:
                self._discard()
                raise
        return self._worker

    def _run_cells(self, worker: Worker) -> None:
        limits = self._sandbox.limits
        problems = []
        for number, source in self._cells.items():
            if 0 not in self._fatal_lines[number]:
                problems += self._run_cell(worker, number, source)
            if worker.watchdog.spent > limits.notebook_seconds:
                raise Unreadable(f"its cells run past the limit of {limits.notebook_seconds:g} s")
        self.problems = sorted(self._stops + problems, key=lambda problem: problem.cell)
        try:
            worker.send(codec.encode({"action": "output"}), limits.call_seconds)
            self.output = str(_decoded(worker.receive()))[: 3 * MAX_TEXT]
        except Stopped as stop:
            # Something that a cell left running. The last cell is the likeliest.
            self._blame(max(self._cells, default=0), 0, stop)
            raise

    def _run_cell(self, worker: Worker, number: int, source: str) -> list[CellProblem]:
        skip = self._fatal_lines[number]
        request = {"action": "cell", "source": source, "label": f"<cell {number}>", "skip": skip}
        line = 0
        try:
            worker.send(codec.encode(request), HASTY_SECONDS if self._hasty else self._cell_seconds)
            while type(reply := _decoded(worker.receive())) is int:
                line = reply
            worker.watchdog.weigh_scratch()
            if not isinstance(reply, list):
                raise read_failure(reply)
            return [self._problem(number, e) for e in reply[-_PROBLEMS_PER_CELL:]]
        except Failure as failure:
            stop = Stopped(failure.kind, str(failure), trace=failure.trace)
            self._blame(number, 0 if line in skip else line, stop)
            raise stop from None

    def _problem(self, number: int, event: Any) -> CellProblem:
        failure = read_failure(event)
        if isinstance(failure, Stopped):
            raise self._named(failure)
        return CellProblem(number, failure.kind, str(failure), failure.trace, "skipped" in event)

    def _blame(self, number: int, line: int, stop: Stopped) -> None:
        lines = self._cells.get(number, "").split("\n")
        line = line if 0 < line <= len(lines) else 0
        trace = stop.trace or (f"line {line}:  {lines[line - 1][:200]}" if line else "")
        self._fatal_lines[number].append(line)
        if self._hasty and stop.kind is Kind.TIMEOUT:
            self.cut_short += [lines[line - 1]] if line else lines
            stop = Stopped(Kind.TIMEOUT, _CUT_SHORT)
        self._stops.append(CellProblem(number, stop.kind, str(stop), trace, skipped=False))


def _decoded(reply: bytes) -> Any:
    try:
        return codec.decode(reply)
    except codec.CodecError:
        raise Stopped(Kind.CRASH, "Your code sent the grader something unreadable.") from None
