import numpy as np

from gnnlab.kit import Question, check

QUESTIONS = [
    Question("q1", "Centring", ("centre",)),
]


@check("q1", points=1)
def centres_small_tables(student, rng):
    """Is right on small tables."""
    # Fixed inputs, smallest first: students see the first that fails.
    for X in [[[1.0], [3.0]], [[1.0, 0.0], [2.0, 0.0], [6.0, 3.0]]]:
        student.centre.compare(np.array(X))
