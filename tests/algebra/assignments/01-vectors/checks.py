import numpy as np

from gnnlab.kit import Question, check

QUESTIONS = [
    Question("q1", "Length", ("length",), without=("numpy.linalg",)),
    Question("q2", "Unit vectors", ("unit",), needs=("q1",)),
]


@check("q1", points=1)
def small_lengths(student, rng):
    """Measures short vectors."""
    for x in ([3.0, -4.0], [1.0, 2.0, 2.0]):
        student.length.compare(np.array(x))


@check("q2", points=1)
def small_units(student, rng):
    """Scales short vectors."""
    student.unit.compare(np.array([3.0, -4.0]))
