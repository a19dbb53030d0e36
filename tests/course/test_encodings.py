import networkx as nx
import numpy as np
import pytest
import scipy.linalg

from course import graphs
from course.encoding_judging import assert_is_laplacian_pe
from gnnlab.authoring.assignment import Assignment
from gnnlab.authoring.course import bundled
from reference import encodings as right
from reference.laplacians import normalized_laplacian

HEXAGON, RING = graphs.cycle(6), graphs.cycle(12)
TRIANGLES = graphs.disjoint(graphs.cycle(3), graphs.cycle(3))


def rayleigh(A, U):
    return np.diag(U.T @ normalized_laplacian(A) @ U)


def as_pyg(A):
    pytest.importorskip("torch_geometric")
    import torch
    from torch_geometric.data import Data

    return Data(edge_index=torch.tensor(np.argwhere(A).T), num_nodes=len(A))


def test_known_return_probabilities():
    for A, row in [
        (HEXAGON, [0, 0.5, 0, 0.375, 0, 0.34375]),
        (TRIANGLES, [0, 0.5, 0.25, 0.375, 0.3125, 0.34375]),
        (RING, [0, 0.5, 0, 0.375, 0]),
    ]:
        np.testing.assert_allclose(right.rwse(A, len(row)), [row] * len(A))
    np.testing.assert_allclose(right.rwse(HEXAGON, 4)[0], right.hexagon_hand)
    np.testing.assert_allclose(right.rwse(TRIANGLES, 4)[0], right.triangle_hand)
    np.testing.assert_allclose(right.rwse(graphs.kite(), 4)[3], right.leaf_hand)


def test_the_third_step_breaks_the_tie():
    same = [right.same_rows(right.rwse(HEXAGON, t), right.rwse(TRIANGLES, t)) for t in (1, 2, 3, 4)]
    assert same == [True, True, False, False]


def test_cliques_separate_the_twins_and_walks_do_not():
    rook = nx.cartesian_product(nx.complete_graph(4), nx.complete_graph(4))
    shrikhande = nx.grid_2d_graph(4, 4, periodic=True)
    shrikhande.add_edges_from(((r, c), ((r + 1) % 4, (c + 1) % 4)) for r, c in np.ndindex(4, 4))
    A, B = nx.to_numpy_array(rook), nx.to_numpy_array(shrikhande)
    np.testing.assert_array_equal([A @ A, B @ B], [4 * np.eye(16) + 2] * 2)
    assert right.same_rows(right.rwse(A, 20), right.rwse(B, 20))
    assert (right.four_cliques(A).sum() / 4, right.four_cliques(B).sum() / 4) == (8, 0)


@pytest.mark.parametrize("seed", range(5))
def test_cliques_and_transitions_agree_with_networkx(seed):
    rng = np.random.default_rng(seed)
    A = graphs.random_graph(rng, 12, density=0.6, lone_nodes=seed % 2)
    fours = [c for c in nx.enumerate_all_cliques(nx.from_numpy_array(A)) if len(c) == 4]
    assert right.four_cliques(A).tolist() == [sum(i in c for c in fours) for i in range(12)]
    A = graphs.random_graph(rng, 9, weighted=True, lone_nodes=seed % 2)
    walk = nx.stochastic_graph(nx.from_numpy_array(A, create_using=nx.DiGraph))
    np.testing.assert_allclose(right.transition_matrix(1e-13 * A), nx.to_numpy_array(walk))


@pytest.mark.parametrize("seed", range(5))
def test_both_encodings_agree_with_scipys_eigh(seed):
    A = graphs.random_graph(np.random.default_rng(seed), 11, density=0.5, weighted=True)
    values, vectors = scipy.linalg.eigh(nx.normalized_laplacian_matrix(nx.Graph(A)).toarray())
    overlaps = right.laplacian_pe(A, 4).T @ vectors[:, 1:5]
    np.testing.assert_allclose(abs(overlaps), np.eye(4), atol=1e-9)
    returns = vectors**2 @ (1 - values[:, None]) ** np.arange(1, 8)
    np.testing.assert_allclose(right.rwse(A, 7), returns, atol=1e-12)


def test_known_eigenvalues_and_padding():
    low = 1 - 3**0.5 / 2
    for A, values in [
        (RING, [low, low, 0.5, 0.5]),
        (TRIANGLES, [0, 1.5]),
        (graphs.isolated_ladder()[0], [1, 2]),
    ]:
        found = rayleigh(A, right.laplacian_pe(A, len(values)))
        np.testing.assert_allclose(found, values, atol=1e-12)
    U = right.laplacian_pe(graphs.path(3), 4)
    assert U.shape == (3, 4) and not U[:, 2:].any()
    np.testing.assert_allclose(np.sqrt([1, 2, 1]) @ U, 0, atol=1e-12)


@pytest.mark.parametrize("k", [1, 2, 3, 4])
def test_projectors_survive_renumbering_unless_k_cuts_an_eigenspace(k):
    copies = []
    for seed in range(10):
        order = np.random.default_rng(seed).permutation(12)
        U = right.laplacian_pe(RING[np.ix_(order, order)], k)[np.argsort(order)]
        copies.append(right.eigenspace_projectors(rayleigh(RING, U), U))
    change = np.ptp(copies, axis=0).max()
    assert change > 0.05 if k % 2 else change < 1e-12


def test_sign_net_ignores_flipped_signs():
    def phi(u):
        return np.tanh(np.column_stack([u, RING @ u]) + 1)

    U = right.laplacian_pe(RING, 8)
    flipped = right.flip_signs(U, np.random.default_rng(0))
    assert not np.allclose(U, flipped)
    np.testing.assert_allclose(right.sign_net(flipped, phi), right.sign_net(U, phi))


def test_the_alternatives_really_choose_other_signs_and_another_basis():
    others = {v.name: v.answers for v in Assignment(bundled(), "06-encodings").alternatives}
    U = right.laplacian_pe(RING, 4)
    signs = others["OtherSigns"]["laplacian_pe"](RING, 4)
    turned = others["RotatedWithinEigenspaces"]["laplacian_pe"](RING, 4)
    assert not np.allclose(signs, U) and not np.allclose(abs(turned), abs(U), atol=0.01)
    for found in (signs, turned):
        assert_is_laplacian_pe(found, RING, 4)


def test_the_judge_refuses_what_only_resembles_a_basis():
    U = right.laplacian_pe(RING, 4)
    across = U @ scipy.linalg.block_diag(1, [[0.6, -0.8], [0.8, 0.6]], 1)
    for found in [abs(U), U[:, ::-1], U[:, [0, 0, 2, 3]], across, 2 * U]:
        with pytest.raises(AssertionError):
            assert_is_laplacian_pe(found, RING, 4)


@pytest.mark.parametrize("seed", range(5))
def test_rwse_agrees_with_pyg(seed):
    # Unweighted only: PyG lets weights enter the degrees but not the steps.
    A = graphs.random_graph(np.random.default_rng(seed), 11, lone_nodes=seed % 3)
    data = as_pyg(A)
    from torch_geometric.transforms import AddRandomWalkPE

    theirs = AddRandomWalkPE(7)(data).random_walk_pe.numpy()
    np.testing.assert_allclose(right.rwse(A, 7), theirs, atol=1e-6)


@pytest.mark.parametrize("A", [graphs.two_rings(), RING, TRIANGLES, graphs.isolated_ladder()[1]])
def test_pygs_laplacian_encoding_is_a_right_answer(A):
    data = as_pyg(A)
    from torch_geometric.transforms import AddLaplacianEigenvectorPE

    theirs = AddLaplacianEigenvectorPE(3, is_undirected=True)(data).laplacian_eigenvector_pe.numpy()
    assert_is_laplacian_pe(theirs, A, 3)
    np.testing.assert_allclose(
        rayleigh(A, theirs), rayleigh(A, right.laplacian_pe(A, 3)), atol=1e-5
    )
