"""What the public and the hidden checks of the pooling assignment share."""

from course.arrays import Array
from gnnlab.kit import Student, as_array

POOLS = ("sum", "mean", "max")


def assert_is_batch(student: Student, features: list[Array], edge_indices: list[Array]) -> None:
    """`batch_graphs` gives the right values, and its node and graph numbers can index arrays."""
    student.batch_graphs.compare(features, edge_indices)
    found = student.batch_graphs(features, edge_indices)
    assert isinstance(found, tuple | list) and len(found) == 3, (
        "The result should be a triple, (X, edge_index, batch)."
    )
    for numbers in (as_array(found[1], (2, None)), as_array(found[2], (None,))):
        assert numbers.dtype.kind in "iu" or not numbers.size, (
            f"`edge_index` or `batch` has the type {numbers.dtype}. Only integers can index arrays."
        )
