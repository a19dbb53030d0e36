"""A new assignment, with one example question that already verifies."""

import re
from pathlib import Path

from gnnlab.authoring import handout
from gnnlab.authoring.assignment import Assignment, reference_path
from gnnlab.authoring.course import Course
from gnnlab.errors import GnnlabError

_SCAFFOLD = Path(__file__).with_name("scaffold")


def new_assignment(course: Course, name: str) -> list[Path]:
    if not re.fullmatch(r"(\d+-)?[a-z][a-z0-9]*(-[a-z0-9]+)*", name):
        raise GnnlabError(f"{name!r} will not do: use lower-case words and hyphens, as in 04-trees")
    public, hidden = course.root / "assignments" / name, course.root / "hidden_tests" / name
    reference = reference_path(course, name)
    if taken := [path for path in (public, hidden, reference) if path.exists()]:
        raise GnnlabError(f"{taken[0]} already exists")
    targets = {
        "reference.py": reference,
        "notebook.md": public / f"{name}.md",
        "public_checks.py": public / "checks.py",
        "hidden_checks.py": hidden / "checks.py",
        **{file: hidden / file for file in ("mistakes.py", "alternatives.py", "rubrics.toml")},
    }
    for source, target in targets.items():
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes((_SCAFFOLD / source).read_bytes())
    handout.sync(Assignment(course, name))
    return list(targets.values())
