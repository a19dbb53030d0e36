"""Holding PyTorch code to a GPU's rules, whether or not there is one.

Without a GPU, inputs say that they are on `cpu:1`, and whatever is made from them or for that
device is marked. Unlike `meta` tensors they hold numbers, so `unique` and `nonzero` still work.
"""

from collections.abc import Callable
from typing import Any

import torch
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_leaves, tree_map

from gnnlab.kit.failures import Failure, Kind

_STAND_IN = torch.device("cpu", 1)
_MARK = "_on_stand_in"
_FACTORIES = "arange empty eye full linspace ones rand randint randn randperm zeros".split()
_CONVERTERS = ("as_tensor", "asarray", "tensor")
# CUDA lets these take tensors of the host. Their result is where their first argument is.
_TOLERANT = """
    __getitem__ __setitem__ copy_ expand_as index_put index_put_ new_tensor reshape_as
    tensor_split view_as
""".split()


def best_device() -> str:
    return "cuda:0" if torch.cuda.is_available() else "cpu"


def tensors_in(*values: object) -> list[torch.Tensor]:
    return [leaf for leaf in tree_leaves(values) if isinstance(leaf, torch.Tensor)]


def on_device(tensor: torch.Tensor) -> bool:
    return bool(tensor.is_cuda or getattr(_memory_of(tensor), _MARK, False))


def _memory_of(tensor: torch.Tensor) -> object:
    """Views, parameters and torch.func's wrappers share their storage, and so its mark."""
    with torch._C.DisableTorchFunction():
        tensor = torch.func.debug_unwrap(tensor)
        return tensor.untyped_storage() if tensor.layout == torch.strided else tensor


class _StandInGenerator(torch.Generator):
    device = _STAND_IN


class DeviceRules(TorchFunctionMode):
    """The same rules on every machine, so that a score does not depend on the hardware."""

    def __init__(self, device: str) -> None:
        super().__init__()
        self._real = torch.device(device)
        self._shown = _STAND_IN if device == "cpu" else self._real

    def place(self, inputs: Any) -> Any:
        """The inputs, with their tensors and generators on the device."""

        def move(value: Any) -> Any:
            if isinstance(value, torch.Generator):
                kind = _StandInGenerator if self._shown == _STAND_IN else torch.Generator
                return kind(self._real).manual_seed(value.initial_seed())
            return self._marked(value.to(self._real)) if isinstance(value, torch.Tensor) else value

        return tree_map(move, inputs)

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        name, kwargs = getattr(func, "__name__", ""), dict(kwargs or {})
        if func == torch.Tensor.device.__get__ and on_device(args[0]):
            return self._shown
        if name in ("numpy", "__array__") and on_device(args[0]):
            raise _broken("NumPy cannot read a tensor that is on the device. Stay in PyTorch.")
        if name in ("cpu", "cuda", "to", "type_as"):
            return self._transfer(name, func, args, kwargs)
        there = self._destination(name, args, kwargs)
        if there and "device" in kwargs:
            kwargs["device"] = self._real
        if name in _CONVERTERS and "device" in kwargs and isinstance(args[0], torch.Tensor):
            args = (self._moved(args[0], there), *args[1:])
        result = func(*args, **kwargs)
        for tensor in tensors_in(result) if there else ():
            self._marked(tensor)
        return result

    def _destination(self, name: str, args: Any, kwargs: dict[str, Any]) -> bool:
        """Whether the result is on the device. Raises where CUDA would."""
        tensors = tensors_in(args, kwargs)
        if kwargs.get("device") is not None:
            there = self._is_device(kwargs["device"])
        elif name in _FACTORIES or (name in _CONVERTERS and not isinstance(args[0], torch.Tensor)):
            there = False
        else:
            there = any(map(on_device, tensors))
            tolerated = name in _TOLERANT and on_device(args[0])
            strays = [t for t in tensors if there and t.dim() and not on_device(t)]
            if strays and name in ("copy_", "__set__", "_has_compatible_shallow_copy_type"):
                return on_device(args[0])
            if strays and not tolerated:
                raise _broken(
                    f"`{name}` was given tensors on two devices: the one of shape "
                    f"{tuple(strays[0].shape)} is on the host. Make it with `device=` an input's."
                )
        generator = kwargs.get("generator")
        if generator is not None and generator.device == self._shown and not there:
            raise _broken(f"`{name}` draws on the host, but its generator is on the device.")
        return there

    def _transfer(self, name: str, func: Callable[..., Any], args: Any, kwargs: Any) -> Any:
        tensor, there = args[0], name != "cpu" and on_device(args[0])
        if name == "cuda":
            self._is_device("cuda")
        rest = {**dict(enumerate(args[1:])), **kwargs}
        for key, value in rest.items():
            if isinstance(value, torch.Tensor):
                there = on_device(value)
            elif isinstance(value, str | torch.device):
                there = self._is_device(value)
                rest[key] = self._real if there else value
        others = [rest.pop(place) for place in range(len(args) - 1)]
        result = func(self._moved(tensor, there), *others, **rest)
        return self._marked(result) if there else result

    def _is_device(self, named: Any) -> bool:
        device = torch.device(named)
        if device != self._shown and device.type != "cpu":
            raise _broken(f"Your code asks for `{device}` by name. Use an input's `.device`.")
        return bool(device == self._shown)

    def _moved(self, tensor: torch.Tensor, there: bool) -> torch.Tensor:
        if on_device(tensor) == there:
            return tensor
        copy = tensor.to(self._real if there else "cpu", copy=True)
        return self._marked(copy) if there else copy

    def _marked(self, tensor: torch.Tensor) -> torch.Tensor:
        setattr(_memory_of(tensor), _MARK, True)
        return tensor


def _broken(message: str) -> Failure:
    return Failure(Kind.DEVICE, f"This would not run on every GPU and CPU. {message}")
