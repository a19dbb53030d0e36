import numpy as np

from gnnlab.authoring import mistake


@mistake("The signs of `L_hand` are flipped. It is D - A, with the degrees positive.")
class HandSignsFlipped:
    L_hand = [[-2, 1, 1, 0], [1, -3, 1, 1], [1, 1, -2, 0], [0, 1, 0, -1]]


@mistake("You listed the degrees. D is a 4 by 4 matrix that has them on its diagonal.")
class HandDegreeVector:
    D_hand = [2, 3, 2, 1]


@mistake("Each degree is 1 too large. A node is not its own neighbour in this graph.")
class HandDegreesCountSelf:
    D_hand = [[3, 0, 0, 0], [0, 4, 0, 0], [0, 0, 3, 0], [0, 0, 0, 2]]
    L_hand = [[3, -1, -1, 0], [-1, 4, -1, -1], [-1, -1, 3, 0], [0, -1, 0, 2]]


@mistake("You added A to D. The Laplacian subtracts it.")
class HandAddsAdjacency:
    L_hand = [[2, 1, 1, 0], [1, 3, 1, 1], [1, 1, 2, 0], [0, 1, 0, 1]]


@mistake("You divided by the product of the two degrees. Each enters by its square root.")
class HandNoSquareRoot:
    L_sym_hand = [
        [1, -1 / 6, -1 / 4, 0],
        [-1 / 6, 1, -1 / 6, -1 / 3],
        [-1 / 4, -1 / 6, 1, 0],
        [0, -1 / 3, 0, 1],
    ]


@mistake("You divided each row by its own degree. An entry depends on the degrees of both ends.")
class HandRandomWalk:
    L_sym_hand = [
        [1, -1 / 2, -1 / 2, 0],
        [-1 / 3, 1, -1 / 3, -1 / 3],
        [-1 / 2, -1 / 2, 1, 0],
        [0, -1, 0, 1],
    ]


@mistake("This is the scaled adjacency matrix. It still has to be subtracted from I.")
class HandNotSubtracted:
    L_sym_hand = [
        [0, 0.4082, 0.5, 0],
        [0.4082, 0, 0.4082, 0.5774],
        [0.5, 0.4082, 0, 0],
        [0, 0.5774, 0, 0],
    ]


@mistake("Each edge is stored one way only. An undirected edge sets both A[i, j] and A[j, i].")
class OneDirection:
    def adjacency_from_edges(edges, n):
        A = np.zeros((n, n))
        for i, j in edges:
            A[i, j] = 1
        return A


@mistake("An edge that is listed twice gets the weight 2. It is still one edge, of weight 1.")
class RepeatsSummed:
    def adjacency_from_edges(edges, n):
        A = np.zeros((n, n))
        for i, j in edges:
            A[i, j] += 1
            A[j, i] += 1
        return A


@mistake("An edge listed in both orders gets the weight 2. Adding a transpose counts it twice.")
class TransposeAdded:
    def adjacency_from_edges(edges, n):
        A = np.zeros((n, n))
        A[edges[:, 0], edges[:, 1]] = 1
        return A + A.T


@mistake("The size comes from the largest node in the list, which loses isolated nodes. Use `n`.")
class SizeFromEdges:
    def adjacency_from_edges(edges, n):
        A = np.zeros((edges.max() + 1,) * 2)
        for i, j in edges:
            A[i, j] = A[j, i] = 1
        return A


@mistake("The signs are flipped. The Laplacian is D - A, with the degrees positive.")
class SignsFlipped:
    def laplacian(A):
        return A - np.diag(A.sum(axis=1))


@mistake("You count a node's neighbours. With weights, its degree is the sum of its weights.")
class CountsNeighbours:
    def laplacian(A):
        return np.diag((A > 0).sum(axis=1)) - A


@mistake("The degree vector is broadcast over the whole matrix. D has it on the diagonal only.")
class DegreesBroadcast:
    def laplacian(A):
        return A.sum(axis=1) - A


@mistake("The values are right, but you wrote them into the caller's `A`. Build a new array.")
class OverwritesInput:
    def laplacian(A):
        degrees = A.sum(axis=1)
        A *= -1
        np.fill_diagonal(A, degrees)
        return A


def powers_of_degrees(A, power):
    return np.diag([float(d) ** power if d > 0 else 0.0 for d in A.sum(axis=1)])


@mistake("An isolated node has degree 0, and dividing by that spreads NaN. Give it the scale 0.")
class DividesByZero:
    def normalized_laplacian(A):
        root = np.sqrt(A.sum(axis=1))
        return np.eye(len(A)) - A / np.outer(root, root)


@mistake("This is the random-walk form, I - D^-1 A. Scale both sides, each by D^(-1/2).")
class RandomWalkForm:
    def normalized_laplacian(A):
        return np.eye(len(A)) - powers_of_degrees(A, -1) @ A


@mistake("`*` multiplies entry by entry, so a diagonal matrix wipes out every edge. Use `@`.")
class ElementwiseProduct:
    def normalized_laplacian(A):
        S = powers_of_degrees(A, -0.5)
        return np.eye(len(A)) - S * A * S


@mistake("`D ** -0.5` also raises the zeros off the diagonal. Take the power of the degrees alone.")
class PowerOfWholeMatrix:
    def normalized_laplacian(A):
        S = np.diag(A.sum(axis=1)) ** -0.5
        return np.eye(len(A)) - S @ A @ S


@mistake("An isolated node gets 0 on the diagonal, as when scaling D - A. Here I stays whole.")
class ScalesTheLaplacian:
    def normalized_laplacian(A):
        S = powers_of_degrees(A, -0.5)
        return S @ (np.diag(A.sum(axis=1)) - A) @ S


@mistake("With an integer `A` your fractions are cut to whole numbers. Make that array float.")
class IntegerScale:
    def normalized_laplacian(A):
        degrees = A.sum(axis=1)
        scale = np.zeros_like(degrees)
        scale[degrees > 0] = 1 / np.sqrt(degrees[degrees > 0])
        return np.eye(len(A)) - np.outer(scale, scale) * A


@mistake("A small constant added to the degrees swamps tiny weights. Treat only exact zeros apart.")
class AddsEpsilon:
    def normalized_laplacian(A):
        scale = 1 / np.sqrt(A.sum(axis=1) + 1e-10)
        return np.eye(len(A)) - np.outer(scale, scale) * A


@mistake("The result is twice too large. A sum over all i and j meets every edge twice.")
class EdgesTwice:
    def quadratic_form(A, x):
        return (A * np.subtract.outer(x, x) ** 2).sum()


@mistake("The weights are left out. Each edge's squared difference is multiplied by A[i, j].")
class IgnoresWeights:
    def quadratic_form(A, x):
        return sum((x[i] - x[j]) ** 2 for i, j in np.argwhere(np.triu(A)))


@mistake("This is x^T A x. The form that measures differences uses the Laplacian.")
class FormOfAdjacency:
    def quadratic_form(A, x):
        return x @ A @ x


@mistake("The result is half the size. The factor 1/2 belongs only to a sum over all i and j.")
class HalvedAgain:
    def quadratic_form(A, x):
        return x @ (np.diag(A.sum(axis=1)) - A) @ x / 2


@mistake("You count the eigenvalues that are not zero, which is the rank. Count the others.")
class CountsTheRank:
    def count_components(L):
        return int((np.linalg.eigvalsh(L) > 1e-8).sum())


@mistake("Your threshold takes a small true eigenvalue for zero. Weak edges give those: use 1e-8.")
class ThresholdTooLarge:
    def count_components(L):
        return int((np.linalg.eigvalsh(L).round(2) == 0).sum())


@mistake("You look at the diagonal of L, which holds degrees. It is the eigenvalues that count.")
class CountsZeroDegrees:
    def count_components(L):
        return 1 + int((np.diag(L) == 0).sum())


@mistake("A computed eigenvalue is seldom exactly 0: it may be 1e-16. Compare with a threshold.")
class ExactZero:
    def count_components(L):
        return int((np.linalg.eigvalsh(L) == 0).sum())


@mistake("You took a row of the eigenvector matrix. NumPy puts the eigenvectors in its columns.")
class RowForColumn:
    def smoothest_signal(L):
        return np.linalg.eigh(L)[1][1]


@mistake("This is the constant eigenvector, of eigenvalue 0. It does not sum to 0: take the next.")
class ConstantVector:
    def smoothest_signal(L):
        return np.linalg.eigh(L)[1][:, 0]


@mistake("You counted from the large end of the spectrum, where signals are roughest.")
class SecondLargest:
    def smoothest_signal(L):
        return np.linalg.eigh(L)[1][:, -2]


@mistake("`np.linalg.eig` returns eigenvalues in no set order. Sort them, or use `eigh`.")
class Unsorted:
    def smoothest_signal(L):
        return np.linalg.eig(L)[1][:, 1].real


@mistake("A tiny degree is taken for 0. Only a degree of exactly 0 means an isolated node.")
class TinyDegreeTakenForZero:
    def normalized_laplacian(A):
        scale = np.array([d**-0.5 if d > 1e-15 else 0 for d in A.sum(axis=1)])
        return np.eye(len(A)) - np.outer(scale, scale) * A
