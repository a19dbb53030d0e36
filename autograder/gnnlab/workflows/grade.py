"""Grading a class into an output folder."""

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from gnnlab.authoring.assignment import Assignment
from gnnlab.grading.batch import Progress
from gnnlab.grading.database import sole_use
from gnnlab.grading.gradebook import Gradebook
from gnnlab.grading.local import Say, environment
from gnnlab.grading.outline import Outline
from gnnlab.grading.regrading import Plan
from gnnlab.grading.standings import Standing, Standings
from gnnlab.intake.files import on_disk
from gnnlab.intake.students import Submission
from gnnlab.workflows.engines import Wish, open_engine
from gnnlab.workflows.publish import compare_answers, publish


@dataclass(frozen=True)
class Job:
    """`everyone` grades even the submissions for which nothing has changed."""

    assignment: Assignment
    submissions: Sequence[Submission]
    out: Path
    wish: Wish
    jobs: int
    everyone: bool = False
    forget: Sequence[str] = ()


def grade(job: Job, say: Say, progress: Progress) -> tuple[Plan, Standings, Sequence[Standing]]:
    assignment, wish = job.assignment, job.wish
    job.out.mkdir(parents=True, exist_ok=True)
    with sole_use(job.out), Gradebook(job.out, create=True) as gradebook:
        gradebook.adopt(Outline.of(assignment))
        gradebook.remove(job.forget)
        Standings(gradebook, assignment.course)  # a fault in the rules should not wait for the end
        method = repr(
            (assignment.feedback_hash, environment(assignment), replace(wish, scheduler=None))
        )
        plan = Plan(gradebook, job.submissions, method, job.everyone)
        if waiting := list(plan.to_grade.values()):
            with open_engine(assignment, _secrets(job), wish, say) as engine:
                say(f"Grading with {engine.environment}")
                run = gradebook.start_run(engine.environment)
                with (
                    contextlib.closing(engine.grade(waiting, job.jobs)) as results,
                    progress(results, len(waiting)) as shown,
                ):
                    for result in shown:
                        plan.save(run, result)
        compare_answers(assignment, gradebook)
        standings = Standings(gradebook, assignment.course)
        return plan, standings, publish(gradebook, standings)


def _secrets(job: Job) -> list[Path]:
    paths = on_disk([path for submission in job.submissions for path in submission.paths])
    return [job.out, *paths[:1], *sorted({path.parent for path in paths})]
