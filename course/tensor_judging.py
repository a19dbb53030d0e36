"""Checks that the PyTorch assignments share: gradients, memory, and operations.

Large inputs are made beside the answers, by a function `make(size, device, seed)` that returns
them by name. It draws with NumPy, so that every device gets the same graph.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch

from gnnlab.kit import Student

Make = Callable[[Any, torch.device, int], dict[str, Any]]


def tensor(values: Any, device: torch.device | None = None) -> torch.Tensor:
    """As float32, int64 or bool, which is what the tasks promise."""
    array = np.asarray(values)
    dtype = {"f": torch.float32, "b": torch.bool}.get(array.dtype.kind, torch.int64)
    return torch.tensor(np.ascontiguousarray(array), dtype=dtype, device=device)


def compare_gradients(student: Student, answer: str, of: Sequence[str], **inputs: Any) -> None:
    """Fail unless the gradients with respect to the inputs named in `of` are the reference's."""
    student.compare_driven(gradients_of, answer=answer, gradient_of=tuple(of), **inputs)


def compare_within(
    student: Student, answer: str, make: Make, *budgets: tuple[Any, float], seed: int = 0
) -> None:
    """Fail unless the answer is right at each (size, megabytes) in turn. Start with a small one."""
    like = torch.empty(0)
    student.compare_driven(
        _within, answer=answer, make=make, megabytes_by_size=dict(budgets), _seed=seed, _like=like
    )


def compare_without_loops(
    student: Student, answer: str, make: Make, sizes: tuple[Any, Any], seed: int = 0
) -> None:
    """Fail unless the answer is right at both sizes, with no more operations at the larger."""
    like = torch.empty(0)
    student.compare_driven(_flat, answer=answer, make=make, sizes=sizes, _seed=seed, _like=like)


def digest(result: Any) -> Any:
    """Enough of a large result to judge it by: its shape, some rows, and the sums of the rest."""
    if isinstance(result, tuple | list):
        return tuple(digest(part) for part in result)
    if not isinstance(result, torch.Tensor) or result.numel() <= 2000:
        return result
    if result.layout != torch.strided:
        return result
    rows = result.detach().flatten()
    whole = len(rows) - len(rows) % 500
    sums = rows[:whole].view(500, -1).abs().sum(1, dtype=torch.float64)
    return {
        "shape": tuple(result.shape),
        "entries at even steps": rows[:: whole // 500 + 1],
        "last entries": rows[whole - 1 :],
        "sums of magnitudes, block by block": sums if rows.is_floating_point() else sums.long(),
    }


def gradients_of(
    namespace: dict[str, Any], answer: str, gradient_of: Sequence[str], **inputs: Any
) -> Any:
    """A driver: the gradients of a weighted sum of the result, for the inputs named."""
    import torch

    from gnnlab.kit.failures import Failure, Kind

    leaves = [inputs[name].requires_grad_() for name in gradient_of]
    result = namespace[answer](*inputs.values())
    if not isinstance(result, torch.Tensor) or not result.requires_grad:
        raise Failure(Kind.PROPERTY, "No gradient flows back from the result. Is it detached?")
    # Uneven weights, so that errors in different entries do not cancel.
    weights = torch.arange(result.numel(), device=result.device).mul(1.7).cos().view(result.shape)
    found = torch.autograd.grad((result * weights).sum(), leaves, allow_unused=True)
    if lost := [
        name for name, gradient in zip(gradient_of, found, strict=True) if gradient is None
    ]:
        raise Failure(Kind.PROPERTY, f"No gradient reaches `{lost[0]}`. Is it detached?")
    return {
        f"the gradient of {name}": gradient
        for name, gradient in zip(gradient_of, found, strict=True)
    }


def _within(
    namespace: dict[str, Any],
    answer: str,
    make: Make,
    megabytes_by_size: Any,
    _seed: int,
    _like: Any,
) -> Any:
    from course.tensor_judging import digest
    from gnnlab.kit.budget import budget

    results = {}
    for size, megabytes in megabytes_by_size.items():
        inputs = make(size, _like.device, _seed)
        with budget(megabytes):
            result = namespace[answer](*inputs.values())
        results[f"size {size}"] = digest(result)
    return results


def _flat(
    namespace: dict[str, Any], answer: str, make: Make, sizes: Any, _seed: int, _like: Any
) -> Any:
    from course.tensor_judging import digest
    from gnnlab.kit.budget import assert_flat, budget

    results, usages = {}, []
    for size in sizes:
        inputs = make(size, _like.device, _seed)
        with budget(megabytes=200) as usage:
            result = namespace[answer](*inputs.values())
        results[f"size {size}"] = digest(result)
        usages.append(usage)
    assert_flat(*usages)
    return results
