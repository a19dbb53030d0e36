"""A check's handle on the student's answers."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from gnnlab.kit import codec
from gnnlab.kit.calls import MAX_TEXT
from gnnlab.kit.checks import Question
from gnnlab.kit.compare import assert_close
from gnnlab.kit.failures import LIMITS, Failure, Kind, Stopped

Ask = Callable[[bytes], bytes]


@dataclass(frozen=True)
class Call:
    name: str
    inputs: dict[str, object]


def read_failure(reply: object) -> Failure:
    """The failure that an untrusted reply reports."""
    match reply:
        case {"kind": str(kind), "message": str(message), "trace": str(trace)} if kind in set(Kind):
            failure = Stopped if kind in LIMITS else Failure
            return failure(Kind(kind), message[:MAX_TEXT], trace=trace[:MAX_TEXT])
    return Stopped(Kind.CRASH, "Your code sent the grader something that is not a result.")


def read_reply(data: bytes) -> tuple[Any, list[Any]]:
    """An untrusted reply's value, and the inputs that it admits to changing."""
    try:
        reply = codec.decode(data)
    except codec.CodecError:
        reply = None
    match reply:
        case {"value": value, "changed": list(changed)}:
            return value, changed
    raise read_failure(reply)


class Student:
    """`student.laplacian` is the answer of that name."""

    def __init__(
        self, question: Question, ask: Ask, reference: Ask, parameters: Mapping[str, Sequence[str]]
    ) -> None:
        self._question = question
        self._ask = ask
        self._reference = reference
        self._parameters = parameters
        self.last_call: Call | None = None

    def __getattr__(self, name: str) -> "Answer":
        if name not in self._parameters:
            raise AttributeError(f"no question has an answer called {name}")
        return Answer(self, name)

    def drive(self, driver: Callable[..., Any], *args: Any) -> Any:
        """Run `driver(namespace, *args)` beside the answers. The student's code can read it."""
        self.last_call = None
        request = self._request("drive", self._question.answers, (driver, *args), {})
        return read_reply(self._ask(request))[0]

    def _request(
        self, action: str, names: Sequence[str], args: Sequence[Any], kwargs: Mapping[str, Any]
    ) -> bytes:
        request = {"action": action, "names": names, "args": args, "kwargs": kwargs}
        return codec.encode(request | {"without": self._question.without}, functions=True)


class Answer:
    def __init__(self, student: Student, name: str) -> None:
        self._student = student
        self._name = name

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        """What the student's function returns for fresh copies of these inputs."""
        return self._result(self._send(args, kwargs)[1])

    def compare(self, *args: Any, **kwargs: Any) -> None:
        """Fail unless the student's function returns what the reference does."""
        request, reply = self._send(args, kwargs)
        right = self._student._reference(request)
        if reply != right:
            assert_close(self._result(reply), _trusted(right))

    def expected(self, *args: Any, **kwargs: Any) -> Any:
        """What the reference returns."""
        request = self._student._request("call", [self._name], args, kwargs)
        return _trusted(self._student._reference(request))

    def read(self) -> Any:
        """The value of an answer that is a variable."""
        self._student.last_call = Call(self._name, {})
        return self._result(
            self._student._ask(self._student._request("read", [self._name], (), {}))
        )

    def _send(self, args: Sequence[Any], kwargs: Mapping[str, Any]) -> tuple[bytes, bytes]:
        student = self._student
        named = dict(zip(student._parameters[self._name], args, strict=False))
        student.last_call = Call(self._name, {**named, **kwargs})
        request = student._request("call", [self._name], args, kwargs)
        return request, student._ask(request)

    def _result(self, reply: bytes) -> Any:
        value, changed = read_reply(reply)
        if changed:
            names = dict(enumerate(self._student._parameters[self._name]))
            place = changed[0] if isinstance(changed[0], int | str) else "?"
            name = names.get(place, place) if isinstance(place, int) else place[:80]
            raise Failure(
                Kind.CHANGED_INPUT,
                f"`{self._name}` changed its input `{name}`. Leave inputs as they are: "
                "work on a copy.",
            )
        return value


def _trusted(reply: bytes) -> Any:
    try:
        return read_reply(reply)[0]
    except Failure as failure:
        # Not an AssertionError, so that no student pays for it.
        raise RuntimeError(f"the reference failed: {failure}\n{failure.trace}") from None
