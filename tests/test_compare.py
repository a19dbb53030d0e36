import numpy as np
import pytest
from scipy import sparse

from gnnlab.kit import Failure, as_array, assert_close

EXPECTED = np.array([[1 / 3, 0.0, -2.0], [4.0, 5.0, 600.0]])


@pytest.mark.parametrize(
    "found",
    [EXPECTED.tolist(), EXPECTED.astype("float32"), sparse.csr_matrix(EXPECTED), EXPECTED + 0j],
)
def test_the_same_numbers_in_another_type_are_right(found):
    assert_close(found, EXPECTED)
    assert as_array(found, (2, None)).shape == (2, 3)


@pytest.mark.parametrize(
    ("found", "expected", "kind", "says"),
    [
        (None, EXPECTED, "type", "is None"),
        ("1", 1.0, "type", "of type str"),
        (EXPECTED + 1j, EXPECTED, "type", "complex"),
        ([[1, 2, 3], [4]], EXPECTED, "shape", "different shapes"),
        (np.ones(3), np.ones((2, 3)), "shape", "has shape (3,), where shape (2, 3)"),
        ([1.0], 1.0, "shape", "a single number is expected"),
        (sparse.coo_array((10**7, 10**7)), EXPECTED, "shape", "has shape"),
        (EXPECTED * [1, np.nan, 1], EXPECTED, "not_finite", "at [0, 1] is NaN"),
        (EXPECTED * [1, 1, 1.01], EXPECTED, "values", "at [0, 2] is -2.02, where -2 is expected"),
        ([1_000_001], np.array([1_000_000]), "values", "is 1000001, where 1000000"),
        (1.0, np.inf, "values", "where inf"),
        (True, False, "values", "is True, where False"),
        ((1, 3), (1, 2), "values", "at position 1"),
        ((1,), (1, 2), "shape", "2 values, not 1"),
        ({"b": 1}, {"a": 1}, "type", "keys ['a']"),
    ],
)
def test_the_coarsest_difference_is_named(found, expected, kind, says):
    with pytest.raises(Failure) as caught:
        assert_close(found, expected)
    assert caught.value.kind == kind
    assert says in str(caught.value)
