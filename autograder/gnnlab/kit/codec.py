"""Plain data as bytes: a JSON tree, then the arrays' raw contents.

Everything that passes between a check and an answer goes through here, so an answer can hand
back numbers and containers but never behaviour.
"""

import functools
import inspect
import json
import math
import numbers
import sys
import textwrap
from collections.abc import Callable, Collection, Mapping, Set
from types import CodeType, FunctionType
from typing import Any

import numpy as np

MAX_BYTES = 16 << 20
MAX_TREE_BYTES = 4 << 20
MAX_DEPTH = 32
MAX_AXIS = 1 << 24
SENT_CODE = "<sent by the check>"

_DTYPES = {
    np.dtype(code).str: np.dtype(code)
    for code in "? i1 i2 i4 i8 u1 u2 u4 u8 f2 f4 f8 c8 c16".split()
}
_WIDEST = {"b": "?", "i": "i8", "u": "u8", "f": "f8", "c": "c16"}
_JSON = json.JSONEncoder(separators=(",", ":"), check_circular=False)
_NUMBERS = frozenset({int, float, bool, type(None)})
_SPARSE_FORMATS = ("coo", "csr", "csc")


class CodecError(ValueError):
    """The value is not plain data, or the bytes are not a value."""


def encode(value: object, *, functions: bool = False) -> bytes:
    """`functions` lets a check send a generator, or a callback or driver as its source.

    Without it a tensor becomes an array, so that a reply is never handed to PyTorch.
    """
    writer = _Writer(functions)
    try:
        tree = _JSON.encode(writer.tree(value, 0)).encode()
    except ValueError as error:
        raise CodecError(str(error)) from None
    if len(tree) > MAX_TREE_BYTES or 4 + len(tree) + writer.size > MAX_BYTES:
        raise _too_large()
    return b"".join([len(tree).to_bytes(4, "little"), tree, *writer.buffers])


def decode(data: bytes, *, functions: bool = False) -> Any:
    """Safe on any bytes as long as `functions` is off."""
    end = 4 + int.from_bytes(data[:4], "little")
    if len(data) > MAX_BYTES or end - 4 > MAX_TREE_BYTES:
        raise _too_large()
    try:
        return _Reader(data, end, functions).value(json.loads(data[4:end].decode()), 0)
    except (ValueError, TypeError, LookupError, OverflowError, RecursionError) as error:
        raise CodecError(f"malformed data ({type(error).__name__})") from None


def is_sparse(value: object) -> bool:
    # Students who never use SciPy should not wait for its import.
    sparse = sys.modules.get("scipy.sparse")
    return sparse is not None and bool(sparse.issparse(value))


def is_tensor(value: object) -> bool:
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(value, torch.Tensor)


def _too_large() -> CodecError:
    return CodecError(
        f"it is past the size limit of {MAX_BYTES >> 20} MB ({MAX_TREE_BYTES >> 20} MB for lists)"
    )


class _Writer:
    def __init__(self, functions: bool) -> None:
        self.functions = functions
        self.buffers: list[bytes] = []
        self.size = 0

    def tree(self, value: Any, depth: int) -> object:
        if depth > MAX_DEPTH:
            raise CodecError(f"it is nested more than {MAX_DEPTH} deep")
        if value is None or isinstance(value, bool | int | float | str):
            return value
        if isinstance(value, np.ndarray):
            return self.array(np.asarray(value), depth)
        if isinstance(value, list):
            return self.items(value, depth)
        if isinstance(value, tuple):
            return {"tuple": self.items(value, depth)}
        if is_sparse(value):
            matrix = value.tocoo()
            layout = value.format if value.format in _SPARSE_FORMATS else "coo"
            parts = [layout, matrix.shape, matrix.data, matrix.row, matrix.col]
            return {"sparse": self.items(parts, depth)}
        if isinstance(value, Mapping):
            return {"dict": [self.items(value.keys(), depth), self.items(value.values(), depth)]}
        return self.rarer(value, depth)

    def rarer(self, value: Any, depth: int) -> object:
        if is_tensor(value):
            return self.tensor(value, depth)
        if self.functions and hasattr(value, "initial_seed"):
            return {"torch_generator": value.initial_seed()}
        if isinstance(value, np.bool_):
            return bool(value)
        if isinstance(value, numbers.Integral):
            return int(value)
        if isinstance(value, numbers.Real):
            return float(value)
        if isinstance(value, bytes):
            return {"bytes": self.array(np.frombuffer(value, np.uint8), depth)}
        if isinstance(value, np.random.Generator) and self.functions:
            bits = value.bit_generator  # the seed too, which `spawn` draws on
            return {"generator": self.items([bits.seed_seq.state, bits.state], depth)}  # type: ignore[attr-defined]
        if isinstance(value, FunctionType) and self.functions:
            return {"function": [value.__name__, _source_of(value.__code__)]}
        if isinstance(value, complex) or hasattr(value, "__array__"):
            return self.array(np.asarray(value), depth)
        if isinstance(value, Set):
            return {"set": self.items(sorted(value, key=repr), depth)}
        if isinstance(value, Collection):
            return self.items(value, depth)
        raise CodecError(f"it holds a {type(value).__name__}, which is not numbers or text")

    def tensor(self, tensor: Any, depth: int) -> object:
        if tensor.numel() * tensor.element_size() > MAX_BYTES:
            raise _too_large()
        dense = tensor.detach().to_dense()
        if dense.is_floating_point() and dense.element_size() < 4:
            dense = dense.float()  # NumPy has no bfloat16
        array = self.array(dense.numpy(force=True), depth)
        return {"tensor": array} if self.functions else array

    def items(self, values: Collection[Any], depth: int) -> list[object]:
        if len(values) > MAX_TREE_BYTES:
            raise _too_large()
        return [x if type(x) in _NUMBERS else self.tree(x, depth + 1) for x in values]

    def array(self, array: np.ndarray[Any, Any], depth: int) -> object:
        self.size += array.nbytes
        if self.size > MAX_BYTES:
            raise _too_large()
        if array.dtype.kind not in _WIDEST:
            return self.tree(array.tolist(), depth + 1)
        if array.dtype.str not in _DTYPES:
            array = array.astype(_WIDEST[array.dtype.kind])
        self.buffers.append(array.tobytes())
        return {"array": [array.dtype.str, array.shape]}


class _Reader:
    def __init__(self, data: bytes, offset: int, functions: bool) -> None:
        self.data = data
        self.offset = offset
        self.functions = functions

    def value(self, node: Any, depth: int) -> Any:
        if depth > MAX_DEPTH:
            raise ValueError("too deep")
        if isinstance(node, str):
            # JSON can spell lone surrogates, which no page or database accepts.
            return node.encode(errors="replace").decode()
        if isinstance(node, list):
            return self.items(node, depth)
        if not isinstance(node, dict):
            return node
        [(tag, body)] = node.items()
        match tag:
            case "array":
                return self.array(*body)
            case "tuple":
                return tuple(self.items(body, depth))
            case "dict":
                keys, values = body
                return dict(zip(self.items(keys, depth), self.items(values, depth), strict=True))
            case "set":
                return frozenset(self.items(body, depth))
            case "bytes":
                return self.array(*body["array"]).tobytes()
            case "sparse":
                return _sparse(*self.items(body, depth))
            case "generator" if self.functions:
                seed, state = self.items(body, depth)
                bits = np.random.PCG64(np.random.SeedSequence(**seed))
                bits.state = state
                return np.random.Generator(bits)
            case "tensor" if self.functions:
                import torch

                return torch.from_numpy(self.array(*body["array"]))
            case "torch_generator" if self.functions:
                import torch

                return torch.Generator().manual_seed(body)
            case "function" if self.functions:
                return _function(*body)
        raise ValueError("unknown tag")

    def items(self, nodes: Any, depth: int) -> list[Any]:
        return [
            x
            if type(x) in _NUMBERS or (type(x) is str and x.isascii())
            else self.value(x, depth + 1)
            for x in nodes
        ]

    def array(self, code: str, shape: list[int]) -> np.ndarray[Any, Any]:
        _check_shape(shape)
        flat = np.frombuffer(self.data, _DTYPES[code], math.prod(shape), self.offset)
        self.offset += flat.nbytes
        if flat.dtype.kind == "b":
            flat = flat.view(np.uint8) != 0
        return flat.reshape(shape).copy()


def _check_shape(shape: Collection[int]) -> None:
    if len(shape) > MAX_DEPTH or not all(type(n) is int and 0 <= n <= MAX_AXIS for n in shape):
        raise ValueError("bad shape")


def _sparse(layout: str, shape: tuple[int, ...], data: Any, rows: Any, columns: Any) -> Any:
    from scipy.sparse import coo_array

    _check_shape(shape)
    arrays = all(isinstance(part, np.ndarray) for part in (data, rows, columns))
    if not arrays or rows.dtype.kind != "i" or columns.dtype.kind != "i":
        raise ValueError("bad sparse parts")
    # SciPy's constructor checks the indices against the shape.
    matrix: Any = coo_array((data, (rows, columns)[-len(shape) :]), shape=shape)
    if layout not in _SPARSE_FORMATS:
        raise ValueError("bad sparse format")
    # A compressed form takes memory for every row, however few the entries.
    return matrix.asformat(layout) if max(shape) <= 1024 + 64 * len(data) else matrix


@functools.cache
def _source_of(code: CodeType) -> str:
    if code.co_name == "<lambda>" or code.co_freevars:
        raise TypeError("a function sent to an answer must be a `def` that uses only `np`")
    return textwrap.dedent(inspect.getsource(code))


@functools.cache
def _function(name: str, source: str) -> Callable[..., Any]:
    scope: dict[str, Any] = {"np": np}
    exec(compile(f"from __future__ import annotations\n{source}", SENT_CODE, "exec"), scope)
    function: Callable[..., Any] = scope[name]
    return function
