"""Device rules and budgets, on the CPU. test_cuda.py runs this file again on a GPU."""

import os

import numpy as np
import pytest

from gnnlab.kit import Failure, Question, Student, codec
from gnnlab.kit.calls import in_process

torch = pytest.importorskip("torch")
pytest.importorskip("torch.utils.checkpoint")

RIGHT = [
    "x + torch.zeros(4, 2, device=x.device)",
    "x + torch.ones(4, 2).to(x.device)",
    "x + torch.ones(4, 2).to(x)",
    "x + torch.ones(4, 2).to(device=x.device, dtype=x.dtype)",
    "x + torch.ones(4, 2).type_as(x)",
    "x + x.new_zeros(4, 2) + torch.zeros_like(x) + torch.tensor(2.0)",
    "x + torch.as_tensor(np.ones((4, 2)), device=x.device)",
    "x + torch.as_tensor(torch.ones(4, 2), device=x.device)",
    "x + torch.from_numpy(x.cpu().numpy()).to(x.device)",
    "x + torch.tensor([1.0, 2.0], device=str(x.device))",
    "x[torch.arange(4)] + x[[0, 1, 2, 3]]",
    "x[torch.unique(i, return_inverse=True)[1]] + x[i.nonzero().sum()%4]",
    "x[torch.bincount(i).argsort()[:1].repeat_interleave(4)]",
    "x * torch.rand(4, 1, generator=g, device=x.device)",
    "x * torch.rand(4, 1, generator=g, device=g.device)",
    "x * torch.empty_like(x).uniform_(generator=g)",
    "torch.nn.Parameter(x) + x",
    "torch.nn.Linear(2, 2).to(x.device)(x)",
    "torch.sparse_coo_tensor(torch.stack([i, i]), x[:, 0], (4, 4)).coalesce() @ x + x",
    "torch.sparse_coo_tensor(torch.stack([i, i]), x[:, 0], (4, 4)).to_sparse_csr() @ x + x",
    "torch.sparse_csr_tensor(torch.arange(5, device=x.device), i, x[:, 0], (4, 4)) @ x + x",
    "x.clone().copy_(torch.ones(4, 2)) + x",
    "x + torch.autograd.grad((x.requires_grad_() ** 2).sum(), x)[0]",
    "x + torch.func.grad(lambda w: (w * x).sum())(x)",
    "x + torch.vmap(lambda row: row + x[0])(x)",
    "x + torch.utils.checkpoint.checkpoint(torch.exp, x.requires_grad_(), use_reentrant=True)",
    "x * int(i.max()) * (x.device == i.device)",
]
WRONG = [
    "x + torch.zeros(4, 2)",
    "x + torch.zeros(4, 2, device='cpu')",
    "x + torch.zeros(4, 2, device='cuda')",
    "x + torch.arange(i.max() + 1)[:2]",
    "x + torch.tensor([1.0, 2.0])",
    "x + torch.from_numpy(np.ones((4, 2)))",
    "x + x.cpu()",
    "x.cuda()",
    "x.numpy()",
    "np.sqrt(x)",
    "torch.zeros(4, 2).index_add_(0, i, x)",
    "torch.ones(4, 2)[i]",
    "torch.rand(4, generator=g)",
    "torch.nn.Linear(2, 2)(x)",
    "torch.sparse_coo_tensor(torch.stack([i, i]), torch.ones(4), (4, 4))",
]


@pytest.fixture
def device():
    return os.environ.get("GNNLAB_TEST_DEVICE", "cpu")


def answering(expression, device):
    namespace = {"torch": torch, "np": np}
    exec(f"def f(x, i, g):\n    return {expression}", namespace)
    ask = in_process(namespace, device)
    return Student(Question("q", "", ("f",)), ask, ask, {"f": ["x", "i", "g"]})


def inputs():
    return {"x": torch.ones(4, 2), "i": torch.tensor([0, 2, 2, 3]), "g": torch.Generator()}


@pytest.mark.parametrize("expression", RIGHT)
def test_code_that_keeps_to_the_device_runs(expression, device):
    found = answering(expression, device).f(**inputs())
    assert isinstance(found, np.ndarray) and found.shape == (4, 2)


@pytest.mark.parametrize("expression", WRONG)
def test_code_that_does_not_is_stopped_at_its_line(expression, device):
    with pytest.raises(Failure) as caught:
        answering(expression, device).f(**inputs())
    assert caught.value.kind == "device"
    assert caught.value.trace.startswith("line 2, in f")


def test_changing_an_input_tensor_is_reported(device):
    with pytest.raises(Failure, match="changed its input `x`"):
        answering("x.add_(1)", device).f(**inputs())


def spend(namespace, x, i, g):
    from gnnlab.kit.budget import budget

    with budget(megabytes=1, operations=50) as usage:
        namespace["f"](x, i, g)
    return usage.peak_megabytes, usage.operations


@pytest.mark.parametrize(
    ("expression", "megabytes", "operations"),
    [
        ("x.new_zeros(100_000)", 0.4, 1),
        ("x.new_zeros(100_000)[:5].view(5, 1).add_(1)", 0.4, 4),
        ("x.new_zeros(100_000) + 1", 0.8, 2),
        ("[x.new_zeros(200_000).sum().item() for _ in range(3)]", 0.8, 9),
        ("torch.vmap(torch.neg)(x.new_zeros(1, 100_000))", 0.8, 2),
        ("x[:1, :1].expand(10**6, 10**6)", 0, 3),
    ],
)
def test_a_budget_counts_what_is_held_at_once(expression, megabytes, operations, device):
    used = answering(expression, device).drive(spend, **inputs())
    assert used == (pytest.approx(megabytes, abs=1e-4), operations)


@pytest.mark.parametrize(
    ("expression", "kind", "words"),
    [
        ("x.new_zeros(1000, 1000)", "tensor_memory", r"4\.0 MB .* 4\.0 times .* \(1000, 1000\)"),
        ("x.new_ones(300, 300).to_sparse()", "tensor_memory", "budget of 1 MB"),
        ("[x + 1 for _ in range(99)]", "operations", "51 tensor operations"),
        ("x.new_zeros(500).cpu()", "host", "500 numbers"),
        ("x.new_zeros(500).to('cpu')", "host", "500 numbers"),
        ("x.new_zeros(500).tolist()", "host", "500 numbers"),
        ("exec('try: x.new_zeros(10**6)\\nexcept BaseException: pass')", "tensor_memory", "4.0"),
    ],
)
def test_a_broken_budget_is_named_with_the_amount(expression, kind, words, device):
    with pytest.raises(Failure, match=words) as caught:
        answering(expression, device).drive(spend, **inputs())
    assert caught.value.kind == kind


def test_a_reply_never_becomes_a_tensor():
    request = codec.encode(torch.ones(2), functions=True)
    assert isinstance(codec.decode(request, functions=True), torch.Tensor)
    with pytest.raises(codec.CodecError):
        codec.decode(request)
    for result in (torch.eye(2, requires_grad=True), torch.eye(2).bfloat16().to_sparse()):
        assert codec.decode(codec.encode(result)).tolist() == [[1, 0], [0, 1]]
