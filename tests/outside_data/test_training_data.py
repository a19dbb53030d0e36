"""The notebook's training loop, with the reference's answers, against the published Cora score."""

import os
import re
from pathlib import Path

import numpy as np
import pytest
from scipy import sparse

from course import training_lab as lab
from course.datasets import load_cora
from reference import training

NOTEBOOK = Path(__file__).parents[2] / "assignments/04-training/04-training.md"


@pytest.fixture(scope="module")
def cora():
    if not os.environ.get("GNNLAB_DATA"):
        pytest.skip("set GNNLAB_DATA to a folder that holds cora/")
    data = load_cora()
    assert data is not None
    return data


def mean_accuracy(A_hat, cora, seeds):
    [cell] = re.findall(r"```python\n(def fit\(.*?)```", NOTEBOOK.read_text("utf-8"), re.DOTALL)
    names = vars(training) | {"lab": lab}
    exec(cell, names)
    task = lab.bag_of_words_task(cora)
    scores = [names["fit"](A_hat, task, seed)["test accuracy"][-1] for seed in range(seeds)]
    print(f"{np.mean(scores):.2%} +- {np.std(scores):.2%} over {seeds} seeds")
    return np.mean(scores)


def test_the_gcn_reaches_the_published_accuracy(cora):
    A_hat = lab.library_propagation(cora.edge_index, len(cora.labels))
    assert mean_accuracy(A_hat, cora, 10) == pytest.approx(0.815, abs=0.01)


def test_without_the_graph_it_is_far_worse(cora):
    assert 0.5 < mean_accuracy(sparse.eye_array(len(cora.labels), format="csr"), cora, 3) < 0.62
