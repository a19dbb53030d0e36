"""One assignment's files, loaded and held to agree with one another."""

import ast
import functools
import hashlib
import inspect
import linecache
import re
import traceback
from pathlib import Path
from typing import Any

import msgspec

from gnnlab.authoring.course import Course, read_toml
from gnnlab.authoring.variants import Variant
from gnnlab.errors import GnnlabError, Unreadable
from gnnlab.intake.notebooks import read_notebook
from gnnlab.kit.cells import Cell, setup_of
from gnnlab.kit.checks import Check, Question, checks_in


class RubricItem(msgspec.Struct, forbid_unknown_fields=True):
    points: float
    text: str


class Written(msgspec.Struct, forbid_unknown_fields=True):
    """A question that people mark."""

    title: str
    model_answer: str
    rubric: list[RubricItem]

    @property
    def points(self) -> float:
        return sum(item.points for item in self.rubric)


class Assignment:
    def __init__(self, course: Course, name: str) -> None:
        name = Path(name).name  # a shell completes it to assignments/03-gcn/
        if name not in course.names:
            raise GnnlabError(
                f"no assignment is called {name}. There are {', '.join(course.names)}"
            )
        if name not in course.runnable:
            raise GnnlabError(f"{name} needs PyTorch: install it with `pip install torch`")
        self.course = course
        self.name = name
        self.uses_torch = course.settings_of(name).torch
        self.limits = course.limits_of(name)
        self.kit_name = f"{name}.pyz"
        self.folder = course.root / "assignments" / name
        self.hidden_folder = course.root / "hidden_tests" / name
        self.notebook_file = self.folder / f"{name}.ipynb"
        self.reference_file = reference_path(course, name)

        course.activate()
        self.reference = _load(self.reference_file)
        public = _load(self.folder / "checks.py")
        self.questions: list[Question] = public.get("QUESTIONS", [])
        self.checks = checks_in(public, hidden=False)
        self.checks += checks_in(_load(self.hidden_folder / "checks.py"), hidden=True)
        self.mistakes = _variants(self.hidden_folder / "mistakes.py")
        self.alternatives = _variants(self.hidden_folder / "alternatives.py")
        rubrics = self.hidden_folder / "rubrics.toml"
        self.written = read_toml(rubrics, dict[str, Written]) if rubrics.exists() else {}
        self.answers = [name for question in self.questions for name in question.answers]
        if faults := self._faults():
            raise GnnlabError(f"{name}: " + "; ".join(faults))

    def checks_of(self, question: Question) -> list[Check]:
        return [check for check in self.checks if check.question == question.id]

    def points(self, question: Question) -> float:
        return round(sum(check.points for check in self.checks_of(question)), 6)

    @property
    def hidden_points(self) -> dict[str, float]:
        return {q.id: sum(c.points for c in self.checks_of(q) if c.hidden) for q in self.questions}

    def question_of(self, variant: Variant) -> Question:
        return next(q for q in self.questions if variant.answers.keys() <= set(q.answers))

    @functools.cached_property
    def parameters(self) -> dict[str, list[str]]:
        values = {name: self.reference[name] for name in self.answers}
        return {
            name: list(inspect.signature(value).parameters) if callable(value) else []
            for name, value in values.items()
        }

    @functools.cached_property
    def handout(self) -> list[Cell]:
        try:
            return read_notebook(self.notebook_file.read_bytes())
        except (OSError, Unreadable) as error:
            raise GnnlabError(f"{self.notebook_file}: {error}. Run `gnnlab sync`") from None

    @functools.cached_property
    def setup(self) -> str:
        return setup_of(self.handout)

    @functools.cached_property
    def idle_cells(self) -> set[str]:
        """The handout's checks and experiments, which do nothing during grading."""
        return {cell.source for cell in self.handout if cell.is_code and _is_idle(cell.source)}

    @property
    def title(self) -> str:
        return self.handout[0].source.partition("\n")[0].lstrip("# ")

    @functools.cached_property
    def checks_hash(self) -> str:
        """Of all that decides a score, apart from the submission and the environment."""
        files = [self.folder / "checks.py", self.hidden_folder / "checks.py", self.reference_file]
        return self._hash(files, self.course.settings.seed, self.limits, self.setup, *self.written)

    @property
    def feedback_hash(self) -> str:
        """Of that, and of all else that shows in a result."""
        written = [(question.title, question.points) for question in self.written.values()]
        files = sorted(self.hidden_folder.glob("*.py"))
        return self._hash(files, self.checks_hash, self.handout, written)

    def _hash(self, files: list[Path], *facts: object) -> str:
        sources = [path.read_text(encoding="utf-8-sig") for path in files]
        imported = self.course.imported_by([*sources, self.setup], "course", "reference")
        texts = [data.decode("utf-8-sig").splitlines() for _, data in sorted(imported.items())]
        return hashlib.sha256(repr((facts, sources, texts)).encode()).hexdigest()

    def _faults(self) -> list[str]:
        ids = [question.id for question in self.questions]
        faults = [] if ids else ["checks.py has no QUESTIONS"]
        for what, names in [
            ("question", [*ids, *self.written]),
            ("answer", self.answers),
            ("check", [check.name for check in self.checks]),
        ]:
            faults += [f"{what} {n} occurs twice" for n in sorted(set(names)) if names.count(n) > 1]
        faults += ["no question may be called total"] * ("total" in [*ids, *self.written])
        faults += [f"the reference lacks {n}" for n in self.answers if n not in self.reference]
        faults += [
            f"check {c.name} is for no question" for c in self.checks if c.question not in ids
        ]
        for question in self.questions:
            faults += [
                f"{question.id} needs unknown {id}" for id in question.needs if id not in ids
            ]
            if {check.hidden for check in self.checks_of(question)} != {False, True}:
                faults.append(f"{question.id} needs both a public and a hidden check")
        for variant in self.mistakes + self.alternatives:
            names = list(variant.answers)
            if not (names and any(set(names) <= set(q.answers) for q in self.questions)):
                faults.append(f"{variant.name} must define answers of one question, and no more")
        return faults


def reference_path(course: Course, name: str) -> Path:
    module = re.sub(r"^\d+-", "", name).replace("-", "_")
    return course.root / "reference" / f"{module}.py"


def _is_idle(source: str) -> bool:
    try:
        statements = ast.parse(source).body
    except SyntaxError:
        return False
    idle = re.compile(r"@grader\.experiment\ndef \w+\(\)|grader\.\w+\(('\w+')?\)$")
    return all(idle.match(ast.unparse(statement)) for statement in statements)


def _load(path: Path) -> dict[str, Any]:
    """Run a file afresh. Folders such as 03-gcn cannot be imported."""
    try:
        source = path.read_text(encoding="utf-8-sig")
    except (OSError, UnicodeError) as error:
        raise GnnlabError(f"cannot read {path}: {error}") from None
    linecache.cache[str(path)] = (len(source), None, source.splitlines(keepends=True), str(path))
    names: dict[str, Any] = {"__name__": "__main__", "__file__": str(path)}
    try:
        tree = ast.parse(source, path)
        # The second would silently replace the first, and its points with it.
        defined = [n.name for n in tree.body if isinstance(n, ast.FunctionDef | ast.ClassDef)]
        if twice := [name for name in defined if defined.count(name) > 1]:
            raise NameError(f"it defines {twice[0]} twice")
        exec(compile(tree, path, "exec"), names)
    except Exception as error:
        lines = traceback.format_exception(error, limit=-2)[1:]
        raise GnnlabError(f"cannot load {path}:\n{''.join(lines).rstrip()}") from None
    return names


def _variants(path: Path) -> list[Variant]:
    names = _load(path) if path.exists() else {}
    return [value for value in names.values() if isinstance(value, Variant)]
