"""Carrying out a check's request where the answers live: in the worker, or in a notebook."""

import contextlib
import errno
import io
import re
import sys
import traceback
import warnings
from collections.abc import Callable, Iterator
from types import FrameType
from typing import Any

import numpy as np

from gnnlab.kit import codec
from gnnlab.kit.failures import Failure, Kind, Stopped
from gnnlab.kit.stopwatch import OutOfTime, time_limit

Namespace = dict[str, Any]
MAX_TEXT = 2000
_FRAMES_SHOWN = 4
_TORCH_MEMORY = re.compile("DefaultCPUAllocator|std::bad_alloc|CUDA out of memory")


class Excerpt(io.TextIOBase):
    """A text stream that keeps its head and its tail."""

    encoding = "utf-8"

    def __init__(self) -> None:
        self._head = self._tail = ""
        self._size = 0

    def write(self, text: str) -> int:
        if self._size < MAX_TEXT:
            self._head += text[: MAX_TEXT - self._size]
        self._tail = self._tail[-MAX_TEXT:] + text[-MAX_TEXT:]
        self._size += len(text)
        return len(text)

    def getvalue(self) -> str:
        rest = self._size - len(self._head)
        gap = f"\n[{rest - MAX_TEXT:,} characters left out]\n" if rest > MAX_TEXT else ""
        return self._head + gap + (self._tail[-min(rest, MAX_TEXT) :] if rest else "")


def respond(namespace: Namespace, request: dict[str, Any], device: str | None = None) -> bytes:
    """The encoded reply: the answer's value and the inputs it changed, or how it failed.

    `device` is where tensors go, in an assignment that uses PyTorch.
    """
    try:
        value, changed = _perform(namespace, request, device)
        try:
            return codec.encode({"value": value, "changed": changed})
        except codec.CodecError as error:
            raise Failure(Kind.TYPE, f"The result cannot be graded: {error}.") from None
    except (KeyboardInterrupt, OutOfTime):
        raise
    except BaseException as error:
        return codec.encode(describe(error, namespace))


def in_process(
    namespace: Namespace, device: str | None = None, seconds: float | None = None
) -> Callable[[bytes], bytes]:
    """Ask answers that are trusted, or that are the caller's own."""

    def ask(request: bytes) -> bytes:
        try:
            with (
                warnings.catch_warnings(action="ignore"),
                contextlib.redirect_stdout(Excerpt()),
                time_limit(seconds) if seconds else contextlib.nullcontext(),
            ):
                return respond(namespace, codec.decode(request, functions=True), device)
        except OutOfTime as error:
            reply = describe(error, namespace)
            raise Stopped(Kind.TIMEOUT, reply["message"], trace=reply["trace"]) from None

    return ask


def describe(error: BaseException, namespace: Namespace) -> dict[str, str]:
    """An exception as its kind, its message and the student's own frames."""
    frames = [
        (frame, line)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if _is_students(frame, namespace)
    ]
    message = traceback.format_exception_only(error)[-1].strip()[:MAX_TEXT]
    if type(error) is NotImplementedError and frames and not str(error):
        unwritten = frames[-1][0].f_code.co_name
        return {"kind": Kind.NOT_STARTED, "message": f"`{unwritten}` is not started.", "trace": ""}
    if isinstance(error, Failure):
        message = str(error)
    if isinstance(error, OutOfTime):
        message = "Your code ran out of time, and was stopped. Is there an endless loop?"
    trace = "\n".join(
        f"line {at.lineno}, in {at.name}:  {at.line}".replace(", in <module>", "")
        for at in traceback.StackSummary.extract(iter(frames[-_FRAMES_SHOWN:]))
    )
    codes = [frame.f_code for frame, _ in traceback.walk_tb(error.__traceback__)]
    inner = codes[codes.index(frames[-1][0].f_code) :] if frames else []
    if given := next((code for code in inner if code.co_filename == codec.SENT_CODE), None):
        trace += (
            f"\nIt was raised inside `{given.co_name}`, which you were given. What did you pass it?"
        )
    return {"kind": _kind_of(error), "message": message, "trace": trace[:MAX_TEXT]}


def _is_students(frame: FrameType, namespace: Namespace) -> bool:
    if frame.f_globals is namespace:
        return True
    package = str(frame.f_globals.get("__name__", "gnnlab")).partition(".")[0]
    file = frame.f_code.co_filename
    ours = package in ("gnnlab", "course") or package in sys.stdlib_module_names
    return not (ours or "-packages" in file or not file.endswith(".py"))


def _kind_of(error: BaseException) -> Kind:
    if isinstance(error, Failure):
        return error.kind
    code = error.errno if isinstance(error, OSError) else None
    in_torch = isinstance(error, RuntimeError) and _TORCH_MEMORY.search(str(error))
    if isinstance(error, MemoryError) or code == errno.ENOMEM or in_torch:
        return Kind.MEMORY
    if code == errno.EFBIG:
        return Kind.DISK
    if code == errno.EAGAIN or error.args[:1] == ("can't start new thread",):
        return Kind.PROCESSES
    if isinstance(error, OutOfTime):
        return Kind.TIMEOUT
    return Kind.CRASH if isinstance(error, SystemExit) else Kind.ERROR


def _perform(
    namespace: Namespace, request: dict[str, Any], device: str | None
) -> tuple[object, list[int | str]]:
    for name in request["names"]:
        if name not in namespace:
            raise Failure(Kind.MISSING, f"`{name}` is not defined.")
        if namespace[name] is ...:
            raise Failure(Kind.NOT_STARTED, f"`{name}` is not started.")
    args, kwargs = request["args"], request["kwargs"]
    rules: Any = contextlib.nullcontext()
    if device:
        from gnnlab.kit.device import DeviceRules

        rules = DeviceRules(device)
        args, kwargs = rules.place((args, kwargs))
    if request["action"] == "drive":
        with _forbidding(request["without"]), rules:
            return args[0](namespace, **kwargs), []
    [name] = request["names"]
    if request["action"] == "read":
        return namespace[name], []
    if not callable(namespace[name]):
        found = type(namespace[name]).__name__
        raise Failure(Kind.TYPE, f"`{name}` should be a function, but a cell set it to a {found}.")
    inputs = {**dict(enumerate(args)), **kwargs}
    before = {place: _contents(value) for place, value in inputs.items()}
    with _forbidding(request["without"]), rules:
        value = namespace[name](*args, **kwargs)
    return value, [place for place in inputs if _contents(inputs[place]) != before[place]]


def _contents(value: object) -> object:
    if isinstance(value, np.ndarray):
        return value.shape, value.tobytes()
    if isinstance(value, int | float | str | np.random.Generator):
        return None  # drawing from a generator is its purpose
    try:
        return codec.encode(value, functions=False) if not callable(value) else None
    except codec.CodecError:
        return None


@contextlib.contextmanager
def _forbidding(modules: tuple[str, ...]) -> Iterator[None]:
    """Watch what really runs, so that an alias hides nothing and a mere import costs nothing."""
    if not modules:
        yield
        return
    called: list[str] = []
    importing = 0

    def watch(frame: FrameType, event: str, _: object) -> Any:
        nonlocal importing
        if event == "return":
            importing -= 1
        elif event == "call":
            if frame.f_code.co_name == "<module>":
                importing += 1
                return watch
            if not importing and str(frame.f_globals.get("__name__")).startswith(modules):
                called.append(f"{frame.f_globals['__name__']}.{frame.f_code.co_name}")
        return None

    previous = sys.gettrace()
    sys.settrace(watch)
    try:
        yield
    finally:
        sys.settrace(previous)
    if called:
        raise Failure(Kind.LIBRARY, f"This task is to write it yourself, without `{called[0]}`.")
