"""The student kit: one zip that Python imports from."""

import io
import zipfile
from collections.abc import Mapping
from pathlib import Path

import gnnlab.kit
from gnnlab.authoring.assignment import Assignment
from gnnlab.authoring.key import Key
from gnnlab.kit import codec
from gnnlab.kit.frozen import RECORDING, package_name


def student_kit(assignment: Assignment) -> bytes:
    package = package_name(assignment.name)
    main = f"from gnnlab.kit.terminal import main\n\nmain({assignment.name!a})\n"
    checks = {
        "__main__.py": main.encode(),
        f"{package}/__init__.py": b"",
        f"{package}/checks.py": (assignment.folder / "checks.py").read_bytes(),
        f"{package}/{RECORDING}": codec.encode(_recording(assignment)),
    }
    return as_zip(_engine() | _helpers(assignment) | checks)


def grading_kit(assignment: Assignment) -> bytes:
    """What a notebook needs of the kit while it is graded, when `grader` does nothing."""
    return as_zip(_helpers(assignment))


def as_zip(files: Mapping[str, bytes]) -> bytes:
    """The same files always give the same bytes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in sorted(files.items()):
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (0o100755 if content.startswith(b"#!") else 0o100644) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def _engine() -> dict[str, bytes]:
    folder = Path(gnnlab.kit.__file__).parent
    files = {f"gnnlab/kit/{path.name}": path.read_bytes() for path in folder.glob("*.py")}
    return files | {"gnnlab/__init__.py": Path(__file__).with_name("kit_root.py").read_bytes()}


def _helpers(assignment: Assignment) -> dict[str, bytes]:
    """Only what this assignment imports: another's helper may do one of its tasks."""
    root = assignment.course.root
    public = (assignment.folder / "checks.py").read_text(encoding="utf-8-sig")
    sources = ["import course.pictures", public, *(cell.source for cell in assignment.handout)]
    files = {"course/__init__.py": (root / "course/__init__.py").read_bytes()}
    return files | assignment.course.imported_by(sources, "course")


def _recording(assignment: Assignment) -> dict[str, object]:
    key = Key(assignment, seed="", public_only=True)
    caught = {
        mistake.name
        for mistake in assignment.mistakes
        for question in [assignment.question_of(mistake)]
        for check in key.exam.checks
        if check.question == question.id
        and key.exam.run(check, question, key.answering_with(mistake))[0]
    }
    return {
        "parameters": assignment.parameters,
        "replies": key.expected,
        "mistakes": {
            question.id: [
                (mistake.hint, mistake.telltales)
                for mistake in key.exam.mistakes(question)
                if mistake.name in caught
            ]
            for question in assignment.questions
        },
        "hidden_points": assignment.hidden_points,
        "handout": [(cell.is_code, cell.source) for cell in assignment.handout],
        "written": list(assignment.written),
        "limits": vars(assignment.limits),
        "uses_torch": assignment.uses_torch,
    }
