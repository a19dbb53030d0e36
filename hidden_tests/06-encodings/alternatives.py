from collections import Counter
from itertools import combinations

import numpy as np
import scipy.linalg
from scipy import sparse

from gnnlab.authoring import alternative
from reference.laplacians import normalized_laplacian


@alternative
class HandDecimals:
    hexagon_hand = np.array([0, 2, 0, 6]) / 2 ** np.arange(1, 5)
    triangle_hand = (0, 0.5, 0.25, 0.375)
    leaf_hand = [0, 0.333, 0, 0.222]


@alternative
class RowByRow:
    def transition_matrix(A):
        return [[weight and weight / sum(row) for weight in row] for row in A.tolist()]


@alternative
class SparseTransitions:
    def transition_matrix(A):
        inverse = [1 / d if d else 0.0 for d in A.sum(axis=0)]
        return sparse.diags_array(inverse) @ sparse.csr_array(A)


@alternative
class FromTheSpectrum:
    def rwse(A, steps):
        values, vectors = np.linalg.eigh(np.eye(len(A)) - normalized_laplacian(A))
        return vectors**2 @ values[:, None] ** np.arange(1, steps + 1)


@alternative
class ColumnStochasticSinglePrecision:
    def rwse(A, steps):
        P = (A / np.where(A.any(axis=0), A.sum(axis=0), 1)).astype(np.float32)
        return np.array([np.diag(np.linalg.matrix_power(P, t + 1)) for t in range(steps)]).T


@alternative
class CountsRoundedRows:
    def same_rows(X, Y):
        return Counter(map(tuple, X.round(6))) == Counter(map(tuple, Y.round(6)))


@alternative
class CrossesRowsOff:
    def same_rows(X, Y):
        left = list(Y)
        for row in X:
            matches = [i for i, other in enumerate(left) if np.allclose(row, other)]
            if not matches:
                return np.False_
            del left[matches[0]]
        return not left


@alternative
class EverySetOfFour:
    def four_cliques(A):
        counts = [0] * len(A)
        for four in combinations(range(len(A)), 4):
            if all(A[pair] for pair in combinations(four, 2)):
                for node in four:
                    counts[node] += 1
        return counts


@alternative
class OneContraction:
    def four_cliques(A):
        return np.einsum("ij,ik,il,jk,jl,kl->i", A, A, A, A, A, A) / 6


def first_columns(U, k):
    return np.hstack([U, np.zeros((len(U), k))])[:, :k]


@alternative
class OtherSigns:
    def laplacian_pe(A, k):
        vectors = np.linalg.eigh(normalized_laplacian(A))[1]
        return first_columns((vectors * (-1) ** np.arange(len(A)))[:, 1:], k)


@alternative
class RotatedWithinEigenspaces:
    def laplacian_pe(A, k):
        values, vectors = np.linalg.eigh(normalized_laplacian(A))
        rng = np.random.default_rng(0)
        bases = np.split(vectors, np.flatnonzero(np.diff(values) > 1e-9) + 1, axis=1)
        turned = [V @ np.linalg.qr(rng.normal(size=(V.shape[1],) * 2))[0] for V in bases]
        return first_columns(np.hstack(turned)[:, 1:], k)


@alternative
class SingularVectorsSinglePrecision:
    def laplacian_pe(A, k):
        shifted = (3 * np.eye(len(A)) - normalized_laplacian(A)).astype(np.float32)
        return first_columns(scipy.linalg.svd(shifted)[0][:, 1:], k).tolist()


@alternative
class CoinForEachColumn:
    def flip_signs(U, rng):
        return np.column_stack([-u if rng.random() < 0.5 else u for u in U.T])


@alternative
class SignsOfNormalDraws:
    def flip_signs(U, rng):
        return (U * np.sign(rng.normal(size=U.shape[1]))).astype(np.float32)


@alternative
class BothSignsStacked:
    def sign_net(U, phi):
        both = np.array([[phi(sign * U[:, j]) for j in range(U.shape[1])] for sign in (-1, 1)])
        return both.sum(axis=0).transpose(1, 0, 2).reshape(len(U), -1)


@alternative
class SumsOuterProducts:
    def eigenspace_projectors(eigenvalues, U):
        projectors = {}
        for value, u in zip(eigenvalues.round(6), U.T, strict=True):
            projectors[value] = projectors.get(value, 0) + np.outer(u, u)
        return list(projectors.values())
