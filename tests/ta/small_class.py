"""An invented class on the linear algebra course: 5.5 automatic points and 2 written."""

import contextlib
import re
import subprocess
from dataclasses import replace

from click.testing import CliRunner

from gnnlab.authoring.assignment import Assignment
from gnnlab.authoring.course import Course
from gnnlab.cli import main
from gnnlab.grading.gradebook import Gradebook
from gnnlab.grading.standings import Standings
from gnnlab.review.server import application
from support import GNNLAB, edit, gnnlab, grades, linear_algebra_course, notebook, write_files

WRONG_UNIT = "def unit(x):\n    return x"
MARKUP = (
    "<script>window.ran = 1</script> <img src=x onerror='window.ran = 1'> "
    "![far](http://127.0.0.1:9/p.png) [link](javascript:window.ran=1) "
    r"$\text{<img src=x onerror=window.ran=1>}$ $\href{javascript:alert(1)}{x}$ **bold** $x^2$"
)


def make_course(folder):
    course = linear_algebra_course(folder / "course")
    two = '{ points = 1.5, text = "Mentions direction" }, { points = 0.5, text = "Is brief" }'
    rubrics = course / "hidden_tests/01-vectors/rubrics.toml"
    edit(rubrics, '{ points = 2, text = "Mentions direction" }', two)
    return Assignment(Course(course), "01-vectors")


def submissions(assignment):
    """Ten distinct written answers among twelve students, and a damaged file."""
    files = {f"s{n}.ipynb": notebook(assignment, w1=f"Reason {n}.") for n in range(1, 8)}
    return files | {
        "twin.ipynb": notebook(assignment, w1="Reason 1."),
        "wrong.ipynb": notebook(assignment, w1="Reason 8.", q2=WRONG_UNIT),
        "markup.ipynb": notebook(assignment, w1=MARKUP, q2=f"{WRONG_UNIT}  # </pre>{MARKUP}"),
        "blank1.ipynb": notebook(assignment, w1=""),
        "blank2.ipynb": notebook(assignment, w1=""),
        "damaged.ipynb": "",
    }


class Week:
    def __init__(self, folder):
        self.folder, self.course, self.out = folder, folder / "course", folder / "out"
        self.assignment = Assignment(Course(self.course), "01-vectors")
        with Gradebook(self.out) as gradebook:
            outline = gradebook.outline
            outline.course_folder = str(self.course)
            gradebook.adopt(outline)

    def grade(self, files=None, *options, **how):
        write_files(self.folder / "class", files or {})
        arguments = ["01-vectors", "../class", "--out", "../out", *options]
        return gnnlab("grade", *arguments, cwd=self.course, **how)

    def export(self, *options, status=0):
        done = CliRunner().invoke(main, ["export", str(self.out), *map(str, options)])
        assert done.exit_code == status, (done.output, done.exception)
        return done.output

    def rules(self, text, top=""):
        path = self.course / "course/course.toml"
        path.write_text(f"{top}\n{path.read_text()}\n[assignments.01-vectors]\n{text}\n")

    def rows(self):
        self.export("--partial", "--out", self.folder / "table.csv")
        return grades(self.out)

    def standing(self, student):
        with Gradebook(self.out) as gradebook:
            everyone = Standings(gradebook, Course(self.course)).all()
        return next(standing for standing in everyone if standing.entry.student == student)

    def hand_in(self, student, **receipt):
        """As if the LMS had said this."""
        entry = self.standing(student).entry
        with Gradebook(self.out) as gradebook:
            gradebook.describe(student, entry.name, replace(entry.receipt, **receipt))

    def browser(self):
        return application(self.out, self.course).test_client()

    def page_of(self, student):
        return f"/mark/w1/{self.standing(student).entry.summary.answers['w1']}"

    def mark(self, student, *items, version=0, comment="", status=303):
        form = {"item": list(items), "version": version, "comment": comment}
        response = self.browser().post(self.page_of(student), data=form)
        assert response.status_code == status
        return response.text

    def mark_all(self):
        for student in [*(f"s{n}" for n in range(1, 8)), "wrong", "markup", "blank1"]:
            self.mark(student, 1, 2)

    def override(self, student, question, status=303, **form):
        form = {"question": question, "reason": "Agreed."} | form
        response = self.browser().post("/student", query_string={"id": student}, data=form)
        assert response.status_code == status
        return response.text

    @contextlib.contextmanager
    def review(self):
        command = [GNNLAB, "review", self.out]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                yield next(m[0] for line in server.stdout if (m := re.search(r"http://\S+", line)))
            finally:
                server.terminate()
            assert server.wait() == 0
