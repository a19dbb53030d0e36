from gnnlab.kit import check


@check("q1", points=2, hint="Each column has a mean of its own.")
def centres_larger_tables(student, rng):
    """Is right on larger tables, of floats and of integers."""
    student.centre.compare(rng.normal(size=(7, 4)))
    student.centre.compare(rng.integers(-9, 9, size=(5, 8)))
