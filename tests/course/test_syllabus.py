import re

from gnnlab.authoring.assignment import Assignment
from gnnlab.authoring.course import bundled
from support import ASSIGNMENTS, ROOT


def test_the_syllabus_gives_every_assignments_points():
    text = (ROOT / "course/syllabus.md").read_text()
    listed = dict(re.findall(r"(?m)^\| `([\w-]+)` \|[^|]*\|[^|]*\| ([^|]*) \|", text))
    for name in ASSIGNMENTS:
        assignment = Assignment(bundled(), name)
        automatic = sum(map(assignment.points, assignment.questions))
        written = sum(question.points for question in assignment.written.values())
        assert listed.pop(name) == f"{automatic:g} + {written:g}"
    assert not listed
