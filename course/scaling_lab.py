"""Time and memory against graph size, measured on whatever hardware runs the notebook."""

import math
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import matplotlib.pyplot as plt
import torch

from course.tensor_judging import Make
from gnnlab.kit.budget import budget
from gnnlab.kit.device import best_device


class Cost(NamedTuple):
    size: int
    seconds: float
    megabytes: float
    operations: int


def plot_scaling(
    versions: Mapping[str, Callable[..., Any]],
    make: Make,
    sizes: Sequence[int],
    most_seconds: float = 2.0,
    most_megabytes: float = 1000.0,
    most_operations: int = 5000,
) -> dict[str, list[Cost]]:
    """Plot what each named version costs at each size, in ascending order, and return the costs.

    `make(size, device, seed)` returns the arguments by name. A version is dropped before the size
    at which, growing as it has so far, it would pass a limit. Operations have a limit of their own
    because watching memory makes each one many times slower.
    """
    device = torch.device(best_device())
    limits = (most_seconds, most_megabytes, most_operations)
    costs: dict[str, list[Cost]] = {name: [] for name in versions}
    running = list(versions)
    for size in sizes:
        running = [name for name in running if _affordable(costs[name], size, limits)]
        if not running:
            break
        inputs = list(make(size, device, 0).values())
        for name in running:
            costs[name].append(_measure(versions[name], inputs, size, device))
    _draw(costs, sizes[-1], device)
    return costs


def _measure(
    version: Callable[..., Any], inputs: list[Any], size: int, device: torch.device
) -> Cost:
    with budget(math.inf, sys.maxsize) as usage:  # also warms up the timed call
        version(*inputs)
    start = _clock(device)
    version(*inputs)
    return Cost(size, _clock(device) - start, usage.peak_megabytes, usage.operations)


def _clock(device: torch.device) -> float:
    if device.type == "cuda":
        torch.cuda.synchronize(device)  # a call returns as soon as its work is queued
    return time.perf_counter()


def _affordable(costs: list[Cost], size: int, limits: Sequence[float]) -> bool:
    """Extends the line through the last two costs, on logarithmic axes."""
    if len(costs) < 2:
        return True
    before, last = costs[-2:]
    steps = math.log(size / last.size) / math.log(last.size / before.size)
    return all(
        now * (now / then if then else 1) ** steps <= limit
        for then, now, limit in zip(before[1:], last[1:], limits, strict=True)
    )


def _draw(costs: Mapping[str, list[Cost]], largest: int, device: torch.device) -> None:
    figure, (speed, memory) = plt.subplots(1, 2, figsize=(9, 3.6), layout="constrained")
    for name, measured in costs.items():
        sizes, seconds, megabytes, _ = zip(*measured, strict=True)
        label = name if sizes[-1] == largest else f"{name} (dropped after {sizes[-1]:,})"
        speed.loglog(sizes, seconds, "o-", label=label)
        memory.loglog(sizes, megabytes, "o-")
    speed.set(xlabel="nodes", ylabel="seconds", title="Time")
    memory.set(xlabel="nodes", ylabel="MB of new tensors", title="Peak memory")
    hardware = torch.cuda.get_device_name(device) if device.type == "cuda" else "the CPU"
    figure.suptitle(f"Measured on {hardware}")
    figure.legend(loc="outside lower center", ncols=min(3, len(costs)), frameon=False)
    plt.show()
