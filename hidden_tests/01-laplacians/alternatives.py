import numpy as np
import scipy.linalg
from scipy import sparse

from gnnlab.authoring import alternative


@alternative
class HandWithNumpy:
    D_hand = np.diag([2.0, 3.0, 2.0, 1.0])
    L_hand = D_hand + np.array([[0, -1, -1, 0], [-1, 0, -1, -1], [-1, -1, 0, 0], [0, -1, 0, 0]])


@alternative
class HandThreeDecimals:
    L_sym_hand = np.eye(4) - np.array(
        [[0, 0.408, 0.5, 0], [0.408, 0, 0.408, 0.577], [0.5, 0.408, 0, 0], [0, 0.577, 0, 0]]
    )


@alternative
class NestedLists:
    def adjacency_from_edges(edges, n):
        joined = {frozenset(edge) for edge in edges.tolist()}
        return [[int({i, j} in joined) for j in range(n)] for i in range(n)]


@alternative
class SparseBooleans:
    def adjacency_from_edges(edges, n):
        listed = sparse.csr_array((np.ones(len(edges)), edges.T), shape=(n, n))
        return (listed + listed.T) > 0


@alternative
class FromIncidence:
    def laplacian(A):
        L = np.zeros(A.shape)
        for i, j in np.argwhere(np.triu(A)):
            ends = np.eye(len(A))[i] - np.eye(len(A))[j]
            L += A[i, j] * np.outer(ends, ends)
        return L


@alternative
class EntryByEntry:
    def normalized_laplacian(A):
        d = [sum(row) for row in A.tolist()]
        return [
            [(i == j) - (A[i][j] and A[i][j] / (d[i] * d[j]) ** 0.5) for j in range(len(d))]
            for i in range(len(d))
        ]


@alternative
class SinglePrecision:
    def normalized_laplacian(A):
        A = A.astype(np.float32)
        S = np.diag(np.nan_to_num(1 / np.sqrt(A.sum(axis=0)), posinf=0))
        return np.eye(len(A), dtype=np.float32) - S @ A @ S


@alternative
class AsMatrixProduct:
    def quadratic_form(A, x):
        return A.sum(axis=0) @ x**2 - x @ A @ x


@alternative
class ByRank:
    def count_components(L):
        return len(L) - np.linalg.matrix_rank(L, tol=1e-8)


@alternative
class GeneralSolver:
    def smoothest_signal(L):
        values, vectors = np.linalg.eig(L)
        x = -vectors[:, np.argsort(values.real)[1]].real
        return x / np.linalg.norm(x)


@alternative
class OnlyThatEigenvector:
    def smoothest_signal(L):
        return scipy.linalg.eigh(L, subset_by_index=[1, 1])[1].ravel()
