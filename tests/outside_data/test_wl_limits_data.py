"""The WL reference on BREC (Wang and Zhang): 400 pairs of graphs that 1-WL cannot separate."""

import os
from pathlib import Path

import networkx as nx
import numpy as np
import pytest

from reference.wl_limits import wl_distinguishes

PAIRS = {"basic": 60, "regular": 50, "str": 50, "extension": 100, "cfi": 100, "4vtx": 20, "dr": 20}


def adjacency(graph6):
    return nx.to_numpy_array(nx.from_graph6_bytes(np.bytes_(graph6)))


@pytest.mark.parametrize(("family", "count"), PAIRS.items())
def test_every_pair_is_tied(family, count):
    pairs = np.load(Path(os.environ["GNNLAB_DATA"]) / "brec" / f"{family}.npy").reshape(-1, 2)
    assert len(pairs) == count
    for one, other in pairs:
        A, B = adjacency(one), adjacency(other)
        assert not np.array_equal(A, B)
        assert not wl_distinguishes(A, B)
