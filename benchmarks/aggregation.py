"""The reference's GCN and SAGE aggregation, beside that of PyG's layers.

Every variant starts from the same unsorted edge list and features, in a process of its own.
It prepares the graph once, then aggregates: forward only, and without the layer's linear maps.
Memory is the peak above the inputs, the prepared graph included: resident memory on the CPU
(Linux only), and allocated memory on CUDA.
"""

import multiprocessing
import re
import statistics
import tempfile
import time
import warnings
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

import click
import numpy as np
import torch
from torch import Tensor
from torch_geometric.nn import GCNConv, SAGEConv
from torch_geometric.nn.conv.gcn_conv import gcn_norm
from torch_geometric.utils import to_torch_csr_tensor

from reference import gpu_message_passing as ours

Aggregate = Callable[[Tensor], Tensor]
_REPEATS = 3
_BASELINE = "PyG edge list"


def reference(layer: str, edge_index: Tensor, n: int) -> Aggregate:
    if layer == "SAGE":
        indptr, indices, _ = ours.to_csr(edge_index, n)
        return lambda x: ours.csr_mean(indptr, indices, x)
    indptr, indices, order = ours.to_csr(ours.with_loops(edge_index, n), n)
    ones = torch.ones(edge_index.shape[1], device=edge_index.device)
    weights = ours.gcn_weights(edge_index, ones, n).index_select(0, order)
    return lambda x: ours.csr_sum(indptr, indices, weights, x)


def pyg_edge_list(layer: str, graph: Tensor, n: int) -> Aggregate:
    """What the layers' `forward` does, less the linear maps."""
    if layer == "SAGE":
        sage = SAGEConv(1, 1)
        return lambda x: sage.propagate(graph, x=(x, x))
    gcn = GCNConv(1, 1)
    looped, weights = gcn_norm(graph, num_nodes=n)
    return lambda x: gcn.propagate(looped, x=x, edge_weight=weights)


def pyg_sparse(layer: str, edge_index: Tensor, n: int) -> Aggregate:
    return pyg_edge_list(layer, to_torch_csr_tensor(edge_index.flip(0), size=(n, n)), n)


VARIANTS = {_BASELINE: pyg_edge_list, "PyG torch CSR": pyg_sparse, "reference": reference}


class Figures(NamedTuple):
    prepare_seconds: float
    layer_seconds: float
    layer_megabytes: float
    scratch_seconds: float
    scratch_megabytes: float


def simple_graph(n: int, m: int) -> Tensor:
    """Uniform, directed, and without the loops and repeats that the variants treat differently."""
    sources, steps = np.divmod(np.random.default_rng(0).choice(n * (n - 1), m, False), n - 1)
    return torch.from_numpy(np.stack([sources, (sources + 1 + steps) % n]))


def peak_megabytes(device: str) -> float:
    """The peak since the last call."""
    if device == "cuda":
        peak = float(torch.cuda.max_memory_allocated())
        torch.cuda.reset_peak_memory_stats()
        return peak / 1e6
    [kibibytes] = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    Path("/proc/self/clear_refs").write_text("5")  # resets the high-water mark
    return int(kibibytes) * 1024 / 1e6


def timed(device: str, function: Callable[..., Any], *args: Any) -> tuple[Any, float]:
    synchronise = torch.get_device_module(device).synchronize
    synchronise()
    start = time.perf_counter()
    result = function(*args)
    synchronise()
    return result, time.perf_counter() - start


def measure(variant: str, layer: str, device: str, folder: Path) -> Figures:
    warnings.filterwarnings("ignore", "Sparse")
    prepare = VARIANTS[variant]
    edge_index, x = torch.load(folder / "inputs.pt", map_location=device)
    # Loads the kernels and starts the threads.
    prepare(layer, simple_graph(5000, 50_000).to(device), 5000)(x.new_ones(5000, x.shape[1]))
    peak_megabytes(device)
    inputs = peak_megabytes(device)

    aggregate, preparing = timed(device, prepare, layer, edge_index, len(x))
    preparing_peak = peak_megabytes(device) - inputs
    seconds = [timed(device, aggregate, x)[1] for _ in range(_REPEATS)]
    peak = peak_megabytes(device) - inputs
    torch.save(aggregate(x).cpu(), folder / f"{variant}.pt")
    layer_seconds = statistics.median(seconds)
    return Figures(
        preparing, layer_seconds, peak, preparing + seconds[0], max(preparing_peak, peak)
    )


def measure_apart(variant: str, layer: str, device: str, folder: Path) -> Figures:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(measure, variant, layer, device, folder).result()


def assert_agree(folder: Path) -> None:
    expected = torch.load(folder / f"{_BASELINE}.pt")
    for variant in VARIANTS:
        if not torch.allclose(torch.load(folder / f"{variant}.pt"), expected, 1e-4, 1e-5):
            raise click.ClickException(f"the output of {variant} is not that of {_BASELINE}")


def report(layer: str, figures: dict[str, Figures]) -> None:
    headings = "prepare s", "layer s", "layer MB", "scratch s", "scratch MB"
    click.echo(f"\n{layer:15}" + "".join(f"{heading:>12}" for heading in headings))
    for variant, row in figures.items():
        cells = (
            f"{value:12.{places}f}" for value, places in zip(row, (4, 4, 0, 4, 0), strict=True)
        )
        click.echo(f"{variant:15}" + "".join(cells))
    for variant in [name for name in figures if name != "reference"]:
        pairs = zip(figures[variant][1:], figures["reference"][1:], strict=True)
        ratios = (f"{theirs / mine:11.1f}x" if mine > 0 else f"{'-':>12}" for theirs, mine in pairs)
        click.echo(f"{variant + ' / reference':27}" + "".join(ratios))


@click.command(help=__doc__)
@click.option("--device", type=click.Choice(["cpu", "cuda"]), default="cpu", show_default=True)
@click.option("--nodes", type=click.IntRange(min=2), default=1_000_000, show_default=True)
@click.option("--edges", type=click.IntRange(min=1), default=10_000_000, show_default=True)
@click.option("--features", type=click.IntRange(min=1), default=64, show_default=True)
def main(device: str, nodes: int, edges: int, features: int) -> None:
    if device == "cuda" and not torch.cuda.is_available():
        raise click.ClickException("PyTorch finds no CUDA device here")
    if edges > nodes * (nodes - 1):
        raise click.ClickException(f"{nodes:,} nodes cannot have {edges:,} different edges")
    threads = f"the CPU, {torch.get_num_threads()} threads"
    hardware = torch.cuda.get_device_name() if device == "cuda" else threads
    click.echo(f"{nodes:,} nodes, {edges:,} edges, {features} features, on {hardware}")
    click.echo(f"layer: the median of {_REPEATS} calls. scratch: preparing and the first call.")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        x = torch.randn(nodes, features, generator=torch.Generator().manual_seed(0))
        torch.save((simple_graph(nodes, edges), x), folder / "inputs.pt")
        for layer in ("GCN", "SAGE"):
            figures = {each: measure_apart(each, layer, device, folder) for each in VARIANTS}
            assert_agree(folder)
            report(layer, figures)
    click.echo("\nThe outputs agree.")


if __name__ == "__main__":
    main()
