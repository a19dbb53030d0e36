from itertools import combinations

import numpy as np

from gnnlab.authoring import mistake
from reference.encodings import four_cliques as right_cliques
from reference.encodings import rwse as right_rwse
from reference.encodings import transition_matrix as right_transitions
from reference.laplacians import normalized_laplacian


@mistake("Your lists begin at step 0, before the walker has moved. Give steps 1 to 4.")
class HandFromStepZero:
    hexagon_hand = [1, 0, 1 / 2, 0]
    triangle_hand = [1, 0, 1 / 2, 1 / 4]
    leaf_hand = [1, 0, 1 / 3, 0]


@mistake("You counted the walks that return. Add up their probabilities instead.")
class HandCountsWalks:
    hexagon_hand = [0, 2, 0, 6]
    triangle_hand = [0, 2, 2, 6]
    leaf_hand = [0, 1, 0, 3]


@mistake("You count only first returns. A walk that is back at step 2 may be back at step 4 too.")
class HandFirstReturns:
    hexagon_hand = [0, 1 / 2, 0, 1 / 8]
    triangle_hand = [0, 1 / 2, 1 / 4, 1 / 8]
    leaf_hand = [0, 1 / 3, 0, 1 / 9]


@mistake("Step 3 of the triangle is half its size. The walker can go round in either direction.")
class HandOneWayRound:
    triangle_hand = [0, 1 / 2, 1 / 8, 3 / 8]


@mistake("Your columns add up to 1. Row i says where a walker at i goes, so the rows should.")
class ColumnsSumToOne:
    def transition_matrix(A):
        return right_transitions(A).T


@mistake("An isolated node has degree 0, and dividing by that gives NaN. Its row should be all 0.")
class DividesByZero:
    def transition_matrix(A):
        return A / A.sum(axis=1, keepdims=True)


@mistake("A small constant added to the degrees swamps tiny weights. Treat only exact zeros apart.")
class AddsEpsilon:
    def transition_matrix(A):
        return A / (A.sum(axis=1, keepdims=True) + 1e-10)


@mistake("Degrees below 1 are raised to 1, so light rows add up to too little. Only 0 is special.")
class ClampsDegrees:
    def transition_matrix(A):
        return A / np.maximum(A.sum(axis=1, keepdims=True), 1)


@mistake("With an integer `A` your fractions are cut to whole numbers. Make the result float.")
class IntegerResult:
    def transition_matrix(A):
        P = np.zeros_like(A)
        P[:] = right_transitions(A)
        return P


def diagonals(M, powers):
    return np.column_stack([np.linalg.matrix_power(M, power).diagonal() for power in powers])


@mistake("Your first column is step 0, when every walker is still at home. Begin with step 1.")
class FromStepZero:
    def rwse(A, steps):
        return diagonals(right_transitions(A), range(steps))


@mistake("You added self-loops, as a GCN does. This walker must leave its node at every step.")
class AddsLoops:
    def rwse(A, steps):
        return right_rwse(A + np.eye(len(A)), steps)


@mistake("All is 0, as when `**` or `*` works entry by entry. Steps combine by matrix products.")
class ElementwisePower:
    def rwse(A, steps):
        return np.column_stack([np.diag(right_transitions(A) ** t) for t in range(1, steps + 1)])


@mistake("These are powers of A, which count walks. Probabilities come from the powers of P.")
class CountsWalks:
    def rwse(A, steps):
        return diagonals(A, range(1, steps + 1))


@mistake("Your columns are steps 1, 2, 4, 8 and so on. Each is one more factor P, not a square.")
class SquaresEachTime:
    def rwse(A, steps):
        return diagonals(right_transitions(A), [2**t for t in range(steps)])


def close(X, Y):
    return np.shape(X) == np.shape(Y) and np.allclose(X, Y)


@mistake("You compare row i with row i. Two graphs number their nodes in unrelated ways.")
class InOrder:
    def same_rows(X, Y):
        return close(X, Y)


@mistake("Sorting each column on its own tears the rows apart. A node's numbers stay together.")
class SortsColumnsApart:
    def same_rows(X, Y):
        return close(np.sort(X, axis=0), np.sort(Y, axis=0))


@mistake("You compare sets of rows. It also matters how many times each row occurs.")
class AsSets:
    def same_rows(X, Y):
        return set(map(tuple, X.round(8))) == set(map(tuple, Y.round(8)))


@mistake("You ask for exact equality, so a rounding error makes equal encodings look different.")
class Exactly:
    def same_rows(X, Y):
        return sorted(X.tolist()) == sorted(Y.tolist())


@mistake("Rounding errors decide your sorted order, and then the wrong rows are compared.")
class SortsTheErrors:
    def same_rows(X, Y):
        return close(sorted(X.tolist()), sorted(Y.tolist()))


@mistake("You count the triangles at each node. A 4-clique is a triangle among its neighbours.")
class CountsTriangles:
    def four_cliques(A):
        return np.diag(A @ A @ A) // 2


@mistake("Each count is 6 times too large: the other three nodes are met in every order.")
class EveryOrder:
    def four_cliques(A):
        return 6 * right_cliques(A)


@mistake("A clique is credited to its lowest node only. It counts for each of its four nodes.")
class LowestNodeOnly:
    def four_cliques(A):
        return [right_cliques(A[node:, node:])[0] for node in range(len(A))]


@mistake("You count any three neighbours of a node. They must also be joined to each other.")
class AnyThreeNeighbours:
    def four_cliques(A):
        return [len(list(combinations(np.flatnonzero(row), 3))) for row in A]


def padded(U, k):
    return np.hstack([U, np.zeros((len(U), k))])[:, :k]


def eigenvectors(A):
    return np.linalg.eigh(normalized_laplacian(A))[1]


@mistake("You kept eigenvector 0, which holds nothing but degrees. Begin with eigenvector 1.")
class KeepsTheFirst:
    def laplacian_pe(A, k):
        return padded(eigenvectors(A), k)


@mistake("You took rows of the eigenvector matrix. NumPy puts the eigenvectors in its columns.")
class RowsForColumns:
    def laplacian_pe(A, k):
        return padded(eigenvectors(A)[1:].T, k)


@mistake("These are eigenvectors of D - A. The encoding uses the normalised Laplacian.")
class PlainLaplacian:
    def laplacian_pe(A, k):
        return padded(np.linalg.eigh(np.diag(A.sum(axis=1)) - A)[1][:, 1:], k)


@mistake("You skip every zero eigenvalue. Skip exactly one: the others tell components apart.")
class SkipsEveryZero:
    def laplacian_pe(A, k):
        values, vectors = np.linalg.eigh(normalized_laplacian(A))
        return padded(vectors[:, values > 1e-8], k)


@mistake("A slice past the end silently gives fewer than k columns. Fill up with columns of 0.")
class NotPadded:
    def laplacian_pe(A, k):
        return eigenvectors(A)[:, 1 : k + 1]


@mistake("Each entry gets a sign of its own, which destroys the eigenvectors. Flip whole columns.")
class SignPerEntry:
    def flip_signs(U, rng):
        return U * rng.choice([-1, 1], size=U.shape)


@mistake("You flip rows, which are nodes. The sign that is free belongs to a column.")
class SignPerRow:
    def flip_signs(U, rng):
        return U * rng.choice([-1, 1], size=(len(U), 1))


@mistake("All columns share one sign. Each eigenvector's sign is free, so each needs a draw.")
class OneSign:
    def flip_signs(U, rng):
        return U * rng.choice([-1, 1])


@mistake("Some columns are wiped out. Your factors are 0 and 1, where they should be -1 and 1.")
class ZeroOrOne:
    def flip_signs(U, rng):
        return U * rng.integers(2, size=U.shape[1])


@mistake("You flipped the columns of the caller's `U`. Build a new array.")
class FlipsInPlace:
    def flip_signs(U, rng):
        U *= rng.choice([-1.0, 1.0], size=U.shape[1])
        return U


@mistake("Absolute values forget which nodes share a sign. Give phi the column and its negative.")
class AbsoluteValues:
    def sign_net(U, phi):
        return np.hstack([phi(abs(u)) + phi(-abs(u)) for u in U.T])


@mistake("A difference changes sign when u does. It is the sum of the two that stays the same.")
class Subtracts:
    def sign_net(U, phi):
        return np.hstack([phi(u) - phi(-u) for u in U.T])


@mistake("The result is half the size. Add the two terms; do not average them.")
class Averages:
    def sign_net(U, phi):
        return np.hstack([phi(u) + phi(-u) for u in U.T]) / 2


@mistake("The columns are interleaved. The h results for one eigenvector belong side by side.")
class Interleaved:
    def sign_net(U, phi):
        return np.stack([phi(u) + phi(-u) for u in U.T], axis=2).reshape(len(U), -1)


def spaces(eigenvalues, U):
    return np.split(U, np.flatnonzero(np.diff(eigenvalues) > 1e-6) + 1, axis=1)


@mistake("You give one matrix for each column. Columns that share an eigenvalue make one together.")
class OnePerColumn:
    def eigenspace_projectors(eigenvalues, U):
        return np.stack([np.outer(u, u) for u in U.T])


@mistake("A rounding error splits an eigenspace in two. Compare eigenvalues with a threshold.")
class ExactEigenvalues:
    def eigenspace_projectors(eigenvalues, U):
        bases = [U[:, eigenvalues == value] for value in np.unique(eigenvalues)]
        return np.stack([V @ V.T for V in bases])


@mistake("You use only the first column of each eigenspace, which depends on the basis. Use all.")
class FirstOfEachSpace:
    def eigenspace_projectors(eigenvalues, U):
        return np.stack([np.outer(V[:, 0], V[:, 0]) for V in spaces(eigenvalues, U)])


@mistake("This is V^T V, which is always the identity. The projector has a row for each node.")
class ProductReversed:
    def eigenspace_projectors(eigenvalues, U):
        return [V.T @ V for V in spaces(eigenvalues, U)]
