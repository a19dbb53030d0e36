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
    """A driver's has no name, as the student never wrote it."""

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
        self.comparisons: list[tuple[Call, bytes]] = []

    def __getattr__(self, name: str) -> "Answer":
        if name not in self._parameters:
            raise AttributeError(f"no question has an answer called {name}")
        return Answer(self, name)

    def drive(self, driver: Callable[..., Any], **inputs: Any) -> Any:
        """Run `driver(namespace, **inputs)` beside the answers. The student's code can read it."""
        self.last_call = Call("", inputs)
        request = self._request("drive", self._question.answers, [driver], inputs)
        return read_reply(self._ask(request))[0]

    def compare_driven(self, driver: Callable[..., Any], **inputs: Any) -> None:
        """Fail unless `driver` returns the same beside these answers as beside the reference."""
        request = self._request("drive", self._question.answers, [driver], inputs)
        self.repeat(Call("", inputs), request)

    def repeat(self, call: Call, request: bytes) -> None:
        """Make one of the `comparisons`."""
        self.last_call = call
        self.comparisons.append((call, request))
        reply, right = self._ask(request), self._reference(request)
        if reply != right:
            assert_close(self._result(call.name, reply), _trusted(right))

    def _request(
        self, action: str, names: Sequence[str], args: Sequence[Any], kwargs: Mapping[str, Any]
    ) -> bytes:
        request = {"action": action, "names": names, "args": list(args), "kwargs": kwargs}
        return codec.encode(request | {"without": self._question.without}, functions=True)

    def _result(self, name: str, reply: bytes) -> Any:
        value, changed = read_reply(reply)
        if changed:
            names = dict(enumerate(self._parameters.get(name, ())))
            place = names.get(changed[0], "") if isinstance(changed[0], int) else str(changed[0])
            raise Failure(
                Kind.CHANGED_INPUT,
                f"`{name}` changed its input `{place[:80]}`. Leave inputs as they are: "
                "work on a copy.",
            )
        return value


class Answer:
    def __init__(self, student: Student, name: str) -> None:
        self._student = student
        self._name = name

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        """What the student's function returns for fresh copies of these inputs."""
        return self._fetch(*self._prepare("call", args, kwargs))

    def compare(self, *args: Any, **kwargs: Any) -> None:
        """Fail unless the student's function returns what the reference does."""
        self._student.repeat(*self._prepare("call", args, kwargs))

    def expected(self, *args: Any, **kwargs: Any) -> Any:
        """What the reference returns."""
        return _trusted(self._student._reference(self._prepare("call", args, kwargs)[1]))

    def read(self) -> Any:
        """The value of an answer that is a variable."""
        return self._fetch(*self._prepare("read", (), {}))

    def _prepare(
        self, action: str, args: Sequence[Any], kwargs: Mapping[str, Any]
    ) -> tuple[Call, bytes]:
        named = dict(zip(self._student._parameters[self._name], args, strict=False))
        request = self._student._request(action, [self._name], args, kwargs)
        return Call(self._name, {**named, **kwargs}), request

    def _fetch(self, call: Call, request: bytes) -> Any:
        self._student.last_call = call
        return self._student._result(self._name, self._student._ask(request))


def _trusted(reply: bytes) -> Any:
    try:
        return read_reply(reply)[0]
    except Failure as failure:
        # Not an AssertionError, so that no student pays for it.
        raise RuntimeError(f"the reference failed: {failure}\n{failure.trace}") from None
