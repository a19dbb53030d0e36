"""Real data for the experiments. No graded question needs any of it.

Cora: Sen et al. (2008), with the split of Yang, Cohen and Salakhutdinov (2016).
MUTAG: Debnath et al. (1991) and Kriege and Mutzel (2012), from the TU collection.
"""

import io
import os
import pickle
import warnings
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from course.arrays import Array
from course.downloads import Unavailable, fetch

Folder = str | os.PathLike[str] | None

CORA_ADDRESS = (
    "https://raw.githubusercontent.com/kimiyoung/planetoid/"
    "af6abf468a772cc055bec88c52e4d6f51b7c37e3/data"
)
CORA_FILES = {
    "ind.cora.allx": "9419ba2f26f5c35243db64aba110e0f35a04851609e0dc5433450676ca6b8543",
    "ind.cora.ally": "2b998f5cc7fedc86e7f97ca2498f47a1ffc1462c29e2d578b23bf3f62b6e7d71",
    "ind.cora.tx": "b9afbaa4a400df991f6f02ef677e1e44da55ffc04801fd02f9e673987829226a",
    "ind.cora.ty": "41f5ac76596a1699cc33f53084a2419e92961c42bb75f36fc38e616d348532ad",
    "ind.cora.graph": "58f13302f39dde8852dad6fe6d15b89b077b6d7f837626bce671ef80344b383d",
    "ind.cora.test.index": "297ce89af2b51a6a194181c7dbe1796c6a1cf9cd9349a88383b1b1e227867875",
}
MUTAG_ADDRESS = "https://www.chrsmrrs.com/graphkerneldatasets/MUTAG.zip"
MUTAG_FILES = {
    "MUTAG_A.txt": ("d9656ca7493f3445d737c711710bb36fd432dddd1c0ea32e1d4713c86ebd28e2"),
    "MUTAG_graph_indicator.txt": (
        "7d520a4d6c7961c0cdeabe076d8fe27e795b6d373485c9a2b744987e560a2056"
    ),
    "MUTAG_graph_labels.txt": ("a1518ea39ba3426bd42f57396b9c4baffe68e9adc718caeeab0119c6591a5f2c"),
    "MUTAG_node_labels.txt": ("678f429965490e84dd27713017538c995fc05d1621beac910848b600015ee863"),
}
_CORA_TRAIN, _CORA_VALIDATION = 140, 500


@dataclass(frozen=True)
class Cora:
    """2,708 papers in 7 classes. X says which of 1,433 words each uses; the last three are masks.

    `edge_index` lists each citation in both directions.
    """

    X: Array
    labels: Array
    edge_index: Array
    train: Array
    validation: Array
    test: Array


@dataclass(frozen=True)
class Mutag:
    """188 molecules: adjacency matrices, one-hot atom types, and 1 for a mutagen or else 0."""

    graphs: list[Array]
    features: list[Array]
    labels: Array


def load_cora(folder: Folder = None) -> Cora | None:
    """Downloads it once, unless `folder` has the files. Says why and returns None if it cannot."""
    files = _files("cora", CORA_ADDRESS, CORA_FILES, folder)
    if files is None:
        return None
    # Pickles, which is why their checksums come first. They name SciPy's modules of 2016.
    with warnings.catch_warnings(action="ignore"):
        X, labels, test_X, test_labels, neighbours = (
            pickle.loads(files[f"ind.cora.{part}"], encoding="latin1")
            for part in ("allx", "ally", "tx", "ty", "graph")
        )
    test_nodes = np.array(files["ind.cora.test.index"].split(), dtype=int)
    order = np.argsort(np.concatenate([np.arange(len(labels)), test_nodes]))
    pairs = np.array([(i, j) for i, others in neighbours.items() for j in others if i != j])
    nodes = np.arange(len(order))
    return Cora(
        X=np.vstack([X.toarray(), test_X.toarray()]).astype(float)[order],
        labels=np.vstack([labels, test_labels]).argmax(axis=1)[order],
        edge_index=np.unique(np.vstack([pairs, pairs[:, ::-1]]), axis=0).T,
        train=nodes < _CORA_TRAIN,
        validation=(nodes >= _CORA_TRAIN) & (nodes < _CORA_TRAIN + _CORA_VALIDATION),
        test=np.isin(nodes, test_nodes),
    )


def load_mutag(folder: Folder = None) -> Mutag | None:
    """Downloads it once, unless `folder` has the files. Says why and returns None if it cannot."""
    files = _files("mutag", MUTAG_ADDRESS, MUTAG_FILES, folder)
    if files is None:
        return None
    bonds, molecule, labels, atoms = (
        np.loadtxt(io.BytesIO(files[name]), dtype=int, delimiter=",") for name in MUTAG_FILES
    )
    joined = np.zeros((len(atoms), len(atoms)), dtype=bool)
    joined[tuple(bonds.T - 1)] = True
    members = [np.flatnonzero(molecule == number) for number in np.unique(molecule)]
    return Mutag(
        graphs=[joined[np.ix_(nodes, nodes)].astype(float) for nodes in members],
        features=[np.eye(atoms.max() + 1)[atoms[nodes]] for nodes in members],
        labels=(labels == 1).astype(int),
    )


def _files(
    name: str, address: str, checksums: Mapping[str, str], folder: Folder
) -> dict[str, bytes] | None:
    try:
        return fetch(name, address, checksums, folder)
    except Unavailable as error:
        print(
            f"Skipping this experiment, as {error}. Nothing graded needs it. "
            f'If you have the files, use load_{name}("their folder").'
        )
        return None
