"""Judging how PyTorch code scales, by counting what it does. No clock is read."""

import contextlib
import weakref
from collections.abc import Callable, Iterator
from typing import Any

import torch
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode

from gnnlab.kit.device import on_device, tensors_in
from gnnlab.kit.failures import Failure, Kind

MOST_OPERATIONS = 3000
HOST_NUMBERS = 100


class Usage:
    """What the code inside a `budget` has used so far."""

    def __init__(self, megabytes: float, most_operations: int) -> None:
        self._megabytes = megabytes
        self._most_operations = most_operations
        self._held: dict[int, int] = {}  # bytes, by storage
        self._sent_to_host = 0
        self.operations = 0
        self.peak_megabytes = 0.0
        self.failure: Failure | None = None

    def operate(self, inputs: list[torch.Tensor], outputs: list[torch.Tensor]) -> None:
        self.operations += max(1, len(outputs))
        if self.operations > self._most_operations:
            self._fail(
                Kind.OPERATIONS,
                f"Your code was stopped at {self.operations:,} tensor operations, past the budget "
                f"of {self._most_operations:,}. Is there a Python loop over nodes or edges?",
            )
        given = {id(part.untyped_storage()) for tensor in inputs for part in _parts(tensor)}
        for part in (part for tensor in outputs for part in _parts(tensor)):
            storage = part.untyped_storage()
            if id(storage) not in given and id(storage) not in self._held:
                self._held[id(storage)] = storage.nbytes()
                weakref.finalize(storage, self._held.pop, id(storage))
                self._weigh(part)

    def send_to_host(self, numbers: int) -> None:
        self._sent_to_host += numbers
        if self._sent_to_host > HOST_NUMBERS:
            self._fail(
                Kind.HOST,
                f"Your code copies {self._sent_to_host:,} numbers from the device to the host, "
                f"past the budget of {HOST_NUMBERS}. Do without `.cpu()` and `.tolist()`.",
            )

    def _weigh(self, newest: torch.Tensor) -> None:
        held = sum(self._held.values()) / 1e6
        self.peak_megabytes = max(self.peak_megabytes, held)
        if held > self._megabytes:
            self._fail(
                Kind.TENSOR_MEMORY,
                f"Your code was stopped holding {held:,.1f} MB of tensors, "
                f"{held / self._megabytes:,.1f} times the memory budget of {self._megabytes:g} MB. "
                f"The last one it made has shape {tuple(newest.shape)}.",
            )

    def _fail(self, kind: Kind, message: str) -> None:
        self.failure = self.failure or Failure(kind, message)
        raise self.failure


@contextlib.contextmanager
def budget(megabytes: float, operations: int = MOST_OPERATIONS) -> Iterator[Usage]:
    """Fail if the block holds more in new tensors, runs more operations, or leaves the device."""
    usage = Usage(megabytes, operations)
    try:
        with _Transfers(usage), _Operations(usage):
            yield usage
    finally:
        if usage.failure:  # even if the code caught it
            raise usage.failure


def assert_flat(small: Usage, large: Usage) -> None:
    """Fail if the larger input took more operations, beyond a few for a branch taken."""
    if large.operations > 1.25 * small.operations + 10:
        raise Failure(
            Kind.OPERATIONS,
            f"Your code runs {small.operations:,} tensor operations on the smaller input and "
            f"{large.operations:,} on the larger, and the budget allows no growth. "
            "Is there a Python loop over nodes or edges?",
        )


def _parts(tensor: torch.Tensor) -> list[torch.Tensor]:
    if tensor.layout == torch.strided:
        return [tensor]
    if tensor.layout == torch.sparse_coo:
        return [tensor._indices(), tensor._values()]
    if tensor.layout in (torch.sparse_csr, torch.sparse_bsr):
        return [tensor.crow_indices(), tensor.col_indices(), tensor.values()]
    return [tensor.ccol_indices(), tensor.row_indices(), tensor.values()]


class _Operations(TorchDispatchMode):
    def __init__(self, usage: Usage) -> None:
        super().__init__()
        self._usage = usage

    @classmethod
    def _should_skip_dynamo(cls) -> bool:
        return False  # or the first operation imports the compiler, which takes seconds

    def __torch_dispatch__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        result = func(*args, **kwargs or {})
        with torch._C.DisableTorchFunction():
            self._usage.operate(tensors_in(args, kwargs), tensors_in(result))
        return result


class _Transfers(TorchFunctionMode):
    def __init__(self, usage: Usage) -> None:
        super().__init__()
        self._usage = usage

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        name = getattr(func, "__name__", "")
        if name == "tolist" and on_device(args[0]):
            self._usage.send_to_host(args[0].numel())
        result = func(*args, **kwargs or {})
        with torch._C.DisableTorchFunction():
            left = [tensor.numel() for tensor in tensors_in(result) if not on_device(tensor)]
            if left and any(t.dim() and on_device(t) for t in tensors_in(args, kwargs)):
                self._usage.send_to_host(sum(left))
        return result
