import hashlib
import itertools

import numpy as np
import scipy.linalg
from scipy import sparse

from course import graphs
from gnnlab.authoring import alternative
from reference.wl_limits import refine, stable_colours


@alternative
class CountsInSortedOrder:
    def refine(A, colours):
        counts = A @ (colours[:, None] == np.unique(colours))
        own = np.unique(colours, return_inverse=True)[1]
        return np.unique(np.column_stack([own, counts]), axis=0, return_inverse=True)[1].ravel()


@alternative
class HashesAsColours:
    """Huge labels of both signs, in a list, and new ones in every round."""

    def refine(A, colours):
        def name(i):
            seen = sorted(int(colours[j]) for j in np.flatnonzero(A[i]))
            digest = hashlib.sha256(repr((int(colours[i]), seen)).encode()).digest()
            return int.from_bytes(digest[:8], signed=True)

        return [name(i) for i in range(len(A))]


@alternative
class OneRoundForEachNode:
    def stable_colours(A):
        colours = A.sum(axis=1).astype(int)
        for _ in A:
            colours = np.asarray(refine(A, colours))
        return 100 - 7 * colours


@alternative
class ColoursNamedByText:
    def joint_colours(A, B):
        names = [f"colour {c}" for c in stable_colours(scipy.linalg.block_diag(B, A))]
        return [names[len(B) :], names[: len(B)]]


@alternative
class LabelsThatFloatsWouldMerge:
    def joint_colours(A, B):
        _, colours = np.unique(stable_colours(graphs.disjoint(A, B)), return_inverse=True)
        return np.split(2**62 - colours, [len(A)])


@alternative
class RoundByRound:
    def wl_distinguishes(A, B):
        if len(A) != len(B):
            return np.True_
        union, colours = graphs.disjoint(A, B), np.zeros(2 * len(A), dtype=int)
        for _ in A:
            colours = np.asarray(refine(union, colours))
            if sorted(colours[: len(A)]) != sorted(colours[len(A) :]):
                return np.True_
        return np.False_


def with_hub(A):
    A = graphs.disjoint(A, graphs.isolated())
    A[-1, :-1] = A[:-1, -1] = 1
    return A


@alternative
class WheelAndWindmill:
    twin_A = with_hub(graphs.cycle(11)).astype(bool)
    twin_B = with_hub(graphs.disjoint(graphs.cycle(5), graphs.cycle(6))).astype(int).tolist()


def with_chord(A):
    return A + sparse.coo_array(([1, 1], ([0, 5], [5, 0])), shape=A.shape)


@alternative
class DecalinAndBicyclopentyl:
    twin_A = with_chord(graphs.cycle(10))
    twin_B = sparse.csr_array(with_chord(graphs.disjoint(graphs.cycle(5), graphs.cycle(5))))


@alternative
class MeansWithoutDivision:
    def separated_by(X, Y):
        pairs = [
            (sum(X), sum(Y)),
            (len(Y) * sum(X), len(X) * sum(Y)),
            (np.sort(X, axis=0)[-1], np.sort(Y, axis=0)[-1]),
        ]
        return np.array([(a != b).any() for a, b in pairs])


@alternative
class EachCodeOutOfReach:
    def colour_codes(num_colours, max_size):
        codes = [1]
        while len(codes) < num_colours:
            codes.append(max_size * codes[-1] + 1)
        return codes[::-1]


@alternative
class NegativeHundreds:
    def colour_codes(num_colours, max_size):
        return -(100.0 ** np.arange(1, num_colours + 1))


@alternative
class NodeByNodeInFloat32:
    def gin_layer(A, H, eps, W1, b1, W2, b2):
        H, W1, b1, W2, b2 = (M.astype(np.float32) for M in (H, W1, b1, W2, b2))
        rows = []
        for i in range(len(A)):
            z = H[i] + np.float32(eps) * H[i] + H[A[i] == 1].sum(axis=0)
            rows.append(W2.T @ (W1.T @ z + b1).clip(0) + b2)
        return rows


@alternative
class EntryByEntry:
    def template_coefficients(A, kind, eps):
        d = [int(sum(row)) for row in A]
        M = sparse.lil_array(A.shape)
        for i, j in itertools.product(range(len(A)), repeat=2):
            if A[i, j]:
                M[i, j] = (
                    1 / {"gcn": ((d[i] + 1) * (d[j] + 1)) ** 0.5, "sage": d[i], "gin": 1}[kind]
                )
        return [[{"gcn": 1 / (k + 1), "sage": 1, "gin": 1 + eps}[kind] for k in d], M.tocsr()]
