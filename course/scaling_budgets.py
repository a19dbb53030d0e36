"""The memory budgets that the message passing tasks state, in bytes, from an input's size."""

from typing import Any

from course import scaling_inputs as inputs
from course.tensor_judging import compare_within
from gnnlab.kit import Student

_SPARE = 100_000
_FLOAT = 4


def _scatter(n: int, m: int, d: int, hub: int) -> float:
    return 8 * (m + n) * d * _FLOAT + 100 * m


def _normalisation(n: int, m: int) -> float:
    return 100 * (m + n)


def _product(n: int, m: int, d: int) -> float:
    return 8 * n * d * _FLOAT + 100 * m


_TASKS: dict[str, tuple[Any, Any]] = {
    "scatter_mean": (inputs.messages, _scatter),
    "scatter_max": (inputs.messages, _scatter),
    "with_loops": (inputs.edges, _normalisation),
    "gcn_weights": (inputs.weighted_edges, _normalisation),
    "to_csr": (inputs.edges, lambda n, m: 200 * m + 100 * n),
    "csr_sum": (inputs.weighted_rows, _product),
    "csr_mean": (inputs.rows, _product),
    "gatv2_scores": (inputs.both_ends, lambda n, m, d, megabytes: megabytes * 1e6 + 16 * m),
    "edge_softmax": (inputs.messages, lambda n, m, d, hub: (16 * m + 8 * n) * d * _FLOAT + 100 * m),
    "refine": (inputs.coloured, lambda n, m, colours, hub: 300 * (m + n)),
    "rwse": (inputs.walks, lambda n, m, b, steps: 8 * n * b * _FLOAT + 100 * (m + n)),
}


def rungs(answer: str, *sizes: Any) -> tuple[tuple[Any, float], ...]:
    """Each size with its budget in megabytes."""
    return tuple((size, (_TASKS[answer][1](*size) + _SPARE) / 1e6) for size in sizes)


def compare_in_budget(student: Student, answer: str, *sizes: Any, seed: int = 0) -> None:
    compare_within(student, answer, _TASKS[answer][0], *rungs(answer, *sizes), seed=seed)
