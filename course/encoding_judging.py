"""Judging the encodings that are not unique: a basis of eigenvectors, and random signs."""

import numpy as np

from course.arrays import Array
from gnnlab.kit import Student, as_array

_TOLERANCE = 1e-4  # admits float32
# By Hoeffding's bound, fair signs fail each test with a probability below 2 exp(-28), or 2e-12.
_SURPRISE = 28


def assert_is_laplacian_pe(found: object, A: Array, k: int) -> None:
    """`found` holds orthonormal eigenvectors for eigenvalues 1 to k, and then columns of 0."""
    from scipy.sparse import csgraph

    # SciPy gives an isolated node 0 on the diagonal, where the course gives 1.
    L = np.asarray(csgraph.laplacian(A.astype(float), normed=True)) + np.diag(~A.any(axis=1))
    eigenvalues = np.linalg.eigvalsh(L)[1 : k + 1]
    U, padding = np.hsplit(as_array(found, (len(A), k)).astype(float), [len(eigenvalues)])
    for j, (u, wanted) in enumerate(zip(U.T, eigenvalues, strict=True)):
        length = np.linalg.norm(u)
        assert abs(length - 1) < _TOLERANCE, f"Column {j} has length {length:.4g}, not 1."
        own = u @ L @ u / length**2
        assert np.abs(L @ u - own * u).max() < _TOLERANCE, (
            f"Column {j} is not an eigenvector of L_sym."
        )
        assert abs(own - wanted) < _TOLERANCE, (
            f"Column {j} has the eigenvalue {abs(own):.4f}, but eigenvalue number {j + 1} "
            f"is {abs(wanted):.4f}."
        )
    overlaps = np.abs(np.triu(U.T @ U, 1))
    one, other = np.unravel_index(overlaps.argmax(), overlaps.shape)
    assert overlaps.max() < _TOLERANCE, (
        f"Columns {one} and {other} are not orthogonal. For a repeated eigenvalue, only a solver "
        "for symmetric matrices promises that."
    )
    assert (np.abs(padding) < _TOLERANCE).all(), (
        f"The eigenvectors run out, so from column {len(eigenvalues)} on all should be 0."
    )


def drawn_signs(student: Student, U: Array, seed: int) -> Array:
    """The sign that `flip_signs` gave each column of U, of which none may be all 0."""
    found = as_array(student.flip_signs(U, np.random.default_rng(seed)), U.shape).astype(float)
    signs = np.where((found * U).sum(axis=0) < 0, -1, 1)
    wrong = ~np.isclose(found, U * signs, rtol=_TOLERANCE, atol=1e-5).all(axis=0)
    assert not wrong.any(), f"Column {wrong.argmax()} is neither that column of U nor its negative."
    return signs


def assert_fair_signs(student: Student, U: Array, seed: int) -> None:
    """The signs of many hundreds of columns are fair, independent, and decided by `rng`."""
    signs, again, other = (drawn_signs(student, U, one) for one in (seed, seed, seed + 1))
    limit = (2 * _SURPRISE * len(signs)) ** 0.5
    assert abs(signs.sum()) < limit, (
        f"{(signs < 0).sum()} of {len(signs)} columns were negated. It should be about half."
    )
    assert abs(signs[1:] @ signs[:-1]) < limit, (
        "The sign of a column gives away that of the next. Each should be a draw of its own."
    )
    assert (signs == again).all(), (
        "Two generators in the same state gave different signs. Draw from `rng` only, not from "
        "`np.random`."
    )
    assert (signs != other).any(), (
        "Two different generators gave the same signs. Draw from the `rng` you are given."
    )
