from gnnlab.kit import check


@check("q1", points=2, hint="Any number of entries may come.")
def long_lengths(student, rng):
    """Measures long vectors."""
    student.length.compare(rng.normal(size=9))


@check("q2", points=1.5)
def long_units(student, rng):
    """Scales long vectors."""
    student.unit.compare(rng.normal(size=7))
