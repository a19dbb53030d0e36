"""From raw results, people's marks and the course's rules to each student's score."""

from dataclasses import dataclass, field

from gnnlab.authoring.assignment import RubricItem
from gnnlab.authoring.course import SETTINGS, Course
from gnnlab.errors import GnnlabError
from gnnlab.grading.gradebook import Entry, Gradebook
from gnnlab.grading.lateness import Deadline, Lateness
from gnnlab.grading.marks import TOTAL, Mark, Override
from gnnlab.records import Grade, Status


@dataclass(slots=True)
class Marked:
    met: list[RubricItem]
    comment: str


@dataclass(slots=True)
class Standing:
    """Scores are as the course weights them. `sum` counts what is unmarked as 0.

    `unmarked` lists written answers with no mark, and `doubts` what a person must confirm.
    """

    entry: Entry
    lateness: Lateness
    scores: dict[str, float] = field(default_factory=dict)
    marked: dict[str, Marked] = field(default_factory=dict)
    overrides: dict[str, Override] = field(default_factory=dict)
    unmarked: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    auto_score: float | None = None
    sum: float | None = None
    penalty: float = 0

    @property
    def total(self) -> float | None:
        """Before any late penalty."""
        return None if self.unmarked else self.sum

    @property
    def grade(self) -> Grade:
        entry = self.entry
        score, withheld = None, f"the submission is {entry.summary.status}"
        if self.lateness.days is None and self.sum is not None:
            withheld = f"it is late, but the LMS gives no time: add it to `submitted` in {SETTINGS}"
        elif self.sum is not None:
            score, withheld = round(self.sum - self.penalty, 6), ""
        return Grade(entry.student, entry.name, entry.receipt, score, withheld)


class Standings:
    """The class as the gradebook and the course folder have it now."""

    def __init__(self, gradebook: Gradebook, course: Course) -> None:
        self.course = course
        self.outline = outline = gradebook.outline
        self.entries = gradebook.entries()
        self.deadline = Deadline(course, outline.name, self.entries)
        self.marks = gradebook.marks.all(Mark)
        self.overrides = gradebook.marks.all(Override)
        self.rubrics = {id: gradebook.marks.rubric(id, q) for id, q in outline.written.items()}
        self._raw_points = outline.points
        self._weights = course.settings_of(outline.name).points
        if unknown := self._weights.keys() - self._raw_points.keys():
            raise GnnlabError(f"{course.root / SETTINGS}: {outline.name} has no {min(unknown)}")
        self.points = self._raw_points | self._weights
        self.auto_max = round(sum(self.points[question.id] for question in outline.questions), 6)
        self.total_max = round(sum(self.points.values()), 6)

    @property
    def notices(self) -> list[str]:
        """What staff should settle that concerns no one student."""
        # A name may be misspelt, and then somebody pays a penalty that they do not owe.
        strangers = [
            f"{SETTINGS} names {x}, who is not in the class" for x in self.deadline.strangers
        ]
        return strangers + [
            f"rubrics.toml changed after the marking of {id} began: save its rubric in the review"
            for id, rubric in self.rubrics.items()
            if rubric.value.source != self.outline.written[id].rubric
        ]

    def all(self) -> list[Standing]:
        return [self.of(entry) for entry in self.entries]

    def of(self, entry: Entry) -> Standing:
        standing = Standing(entry, self.deadline.lateness(entry))
        if entry.summary.status is Status.GRADED:
            self._add_up(standing)
        if (whole := self._override(standing, TOTAL)) is not None:
            # Staff have the last word, on lateness too.
            standing.sum, standing.unmarked, standing.lateness = whole, [], Lateness()
        if standing.sum is not None:
            standing.penalty = min(standing.lateness.percent / 100 * self.total_max, standing.sum)
        return standing

    def mark_of(self, entry: Entry, question: str) -> tuple[Mark | None, bool]:
        """The mark of this answer or else of the student's last marked one, and whether of this."""
        if saved := self.marks.get((question, entry.summary.answers.get(question, ""))):
            return saved.value, True
        for answer in entry.summary.former.get(question, ()):
            if saved := self.marks.get((question, answer)):
                return saved.value, False
        return None, False

    def _add_up(self, standing: Standing) -> None:
        entry, summary = standing.entry, standing.entry.summary
        if entry.checks_hash != self.outline.checks_hash:
            standing.doubts.append("graded by an earlier version of the checks: grade it again")
        for id, most in self._raw_points.items():
            score = self._override(standing, id)
            if score is None and id in self.rubrics:
                score = self._written(standing, id)
            elif score is None:
                score, most = summary.scores.get(id, 0), summary.points.get(id, most)
            if score is not None:
                reweighted = id in self._weights and most
                standing.scores[id] = (
                    round(score * self.points[id] / most, 6) if reweighted else score
                )
        automatic = [score for id, score in standing.scores.items() if id not in self.rubrics]
        standing.auto_score = round(sum(automatic), 6)
        standing.sum = round(sum(standing.scores.values()), 6)

    def _written(self, standing: Standing, id: str) -> float | None:
        if not self.points[id]:
            return 0
        mark, current = self.mark_of(standing.entry, id)
        if mark is None:
            standing.unmarked.append(id)
            return None
        if not current:
            standing.doubts.append(f"the answer to {id} changed after it was marked")
        rubric = self.rubrics[id].value
        standing.marked[id] = Marked(rubric.met(mark), mark.comment)
        return rubric.score(mark, self._raw_points[id])

    def _override(self, standing: Standing, id: str) -> float | None:
        saved = self.overrides.get((id, standing.entry.student))
        if saved is None or saved.value.points is None:
            return None
        standing.overrides[id] = saved.value
        if saved.value.answer != answer_hash(standing.entry, id):
            standing.doubts.append(f"the work changed after the override of {id}")
        if saved.value.points > self._raw_points.get(id, self.total_max):
            standing.doubts.append(f"the override of {id} is above what it is now worth")
        return saved.value.points


def answer_hash(entry: Entry, question: str) -> str:
    answers = entry.summary.answers
    return "".join(answers.values()) if question == TOTAL else answers.get(question, "")
