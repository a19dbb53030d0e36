"""What message passing can tell apart: colour refinement, aggregators and GIN."""

from collections import Counter

import numpy as np

from course import graphs
from course.arrays import Array


def refine(A: Array, colours: Array) -> Array:
    """One round of colour refinement.

    Two nodes get the same new colour exactly when they have the same old colour and the same
    multiset of old colours among their neighbours. An isolated node's multiset is empty.

    Args:
        A: shape (n, n), zeros and ones, as integers or floats. Undirected and without loops.
        colours: shape (n,), any integers: they need not be small or consecutive.

    Returns:
        The new colours, shape (n,), integers. Which integer names which colour is up to you.
    """
    old = np.asarray(colours)
    palette: dict[tuple[int, tuple[int, ...]], int] = {}
    new = []
    for own, row in zip(old.tolist(), A != 0, strict=True):
        signature = own, tuple(sorted(old[row].tolist()))
        new.append(palette.setdefault(signature, len(palette)))
    return np.array(new)


def stable_colours(A: Array) -> Array:
    """Give all nodes one colour, then refine until a round splits no colour class.

    Args:
        A: shape (n, n) with n >= 1, zeros and ones, as integers or floats. Undirected and
            without loops; it may have several components and isolated nodes.

    Returns:
        The final colours, shape (n,), integers. Which integer names which colour is up to you.
    """
    colours: Array = np.zeros(len(A), dtype=int)
    while True:
        refined = refine(A, colours)
        # Classes only ever split, so an equal count means the same classes.
        if len(set(refined)) == len(set(colours)):
            return refined
        colours = refined


def joint_colours(A: Array, B: Array) -> tuple[Array, Array]:
    """The stable colours of two graphs on one palette: those of their disjoint union.

    Args:
        A: shape (n, n) with n >= 1, zeros and ones, as integers or floats. Undirected and
            without loops; it may have several components and isolated nodes.
        B: shape (m, m), likewise. m may differ from n.

    Returns:
        (colours_A, colours_B), integers of shapes (n,) and (m,). Which integer names which
        colour is up to you, but it must name the same colour in both.
    """
    n, m = len(A), len(B)
    union = np.zeros((n + m, n + m))
    union[:n, :n], union[n:, n:] = A, B
    colours = stable_colours(union)
    return colours[:n], colours[n:]


def wl_distinguishes(A: Array, B: Array) -> bool:
    """Whether 1-WL tells two graphs apart, starting from one colour for all nodes.

    Args:
        A: shape (n, n) with n >= 1, zeros and ones, as integers or floats. Undirected and
            without loops; it may have several components and isolated nodes.
        B: shape (m, m), likewise. m may differ from n.

    Returns:
        True if some stable colour of the joint palette is on more nodes of one graph than
        of the other, and False if none is.
    """
    colours_A, colours_B = joint_colours(A, B)
    return Counter(colours_A) != Counter(colours_B)


def with_edge(A: Array, i: int, j: int) -> Array:
    joined = A.copy()
    joined[i, j] = joined[j, i] = 1
    return joined


# In both, two nodes of degree 3 are joined, and each other node has a neighbour of each degree.
twin_A = with_edge(graphs.cycle(6), 0, 3)
twin_B = with_edge(graphs.disjoint(graphs.cycle(3), graphs.cycle(3)), 0, 3)


def separated_by(X: Array, Y: Array) -> tuple[bool, bool, bool]:
    """Which of sum, mean and max tell two multisets of vectors apart.

    Each aggregator turns the rows into one vector of length d, feature by feature. It separates
    X from Y if the two vectors differ in any feature. In the inputs you are given, two features
    that differ at all differ by more than 0.001, so allow for rounding as you like.

    Args:
        X: shape (p, d) with p >= 1, one member in each row. Small whole numbers of either sign,
            as integers or floats.
        Y: shape (q, d) with q >= 1, likewise. q may differ from p.

    Returns:
        Three truth values, in this order: (by_sum, by_mean, by_max).
    """
    by_sum, by_mean, by_max = (
        not np.allclose(aggregate(X, axis=0), aggregate(Y, axis=0))
        for aggregate in (np.sum, np.mean, np.max)
    )
    return by_sum, by_mean, by_max


def colour_codes(num_colours: int, max_size: int) -> Array:
    """A whole number for each colour, such that a multiset can be recovered from its sum.

    Any two different multisets of colours, each with from 0 to `max_size` members, must have
    different sums of codes. The empty multiset has the sum 0. Any such codes are right.

    Args:
        num_colours: from 1 to 6.
        max_size: from 1 to 12.

    Returns:
        codes, shape (num_colours,): whole numbers, none above 10**15 in absolute value.
    """
    # Digit c of the sum counts colour c. No count reaches the base, so no digit carries.
    codes: Array = (max_size + 1) ** np.arange(num_colours)
    return codes


def gin_layer(A: Array, H: Array, eps: float, W1: Array, b1: Array, W2: Array, b2: Array) -> Array:
    """One GIN layer: node i becomes MLP((1 + eps) h_i + the sum of h_j over its neighbours j).

    MLP(z) = ReLU(z W1 + b1) W2 + b2, with no activation at the end. ReLU(z) = max(z, 0).

    Args:
        A: shape (n, n), zeros and ones, as integers or floats. Undirected and without loops.
            For an isolated node the sum over neighbours is 0.
        H: shape (n, d), integers or floats. Row i is h_i.
        eps: one number, of either sign.
        W1, b1: shapes (d, hidden) and (hidden,).
        W2, b2: shapes (hidden, out) and (out,).

    Returns:
        The new features, shape (n, out).
    """
    gathered = (1 + eps) * H + A @ H
    new: Array = np.maximum(gathered @ W1 + b1, 0) @ W2 + b2
    return new


def template_coefficients(A: Array, kind: str, eps: float) -> tuple[Array, Array]:
    """The s and M that turn the template diag(s) H W_self + M H W_neigh into a given layer.

    With D the degree matrix of A, the template must equal, for all features and weights:

        "gcn":  (D + I)^(-1/2) (A + I) (D + I)^(-1/2) H W,  when W_self = W_neigh = W
        "sage": H W_self + (for each node, the mean of its neighbours' rows of H) W_neigh
        "gin":  ((1 + eps) H + A H) W,  when W_self = W_neigh = W

    The mean over no neighbours is 0.

    Args:
        A: shape (n, n), zeros and ones, as integers or floats. Undirected and without loops;
            it may have isolated nodes.
        kind: "gcn", "sage" or "gin".
        eps: one number. Only "gin" uses it.

    Returns:
        (s, M), of shapes (n,) and (n, n). s[i] weighs node i's own features, and M[i, j] what
        it receives from node j. The diagonal of M is 0.
    """
    degrees = A.sum(axis=1)
    if kind == "gcn":
        scale = (degrees + 1) ** -0.5
        return scale**2, scale[:, None] * A * scale[None, :]
    if kind == "sage":
        return np.ones(len(A)), A / np.maximum(degrees, 1)[:, None]
    if kind == "gin":
        return np.full(len(A), 1 + eps), A.astype(float)
    raise ValueError(f"unknown kind of layer: {kind!r}")
