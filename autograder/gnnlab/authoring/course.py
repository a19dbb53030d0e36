"""A course folder: its settings, and the assignments in it."""

import importlib.util
import re
import secrets
import shutil
import sys
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from gnnlab.authoring.settings import AssignmentSettings, Settings
from gnnlab.errors import GnnlabError
from gnnlab.worker.limits import Limits

FOLDERS = ("assignments", "course", "hidden_tests", "reference")
SETTINGS = "course/course.toml"
_ENGINE = Path(__file__).resolve().parents[1]
T = TypeVar("T")


class Course:
    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        if not (self.root / SETTINGS).is_file():
            raise GnnlabError(f"{root} is not a course: it has no {SETTINGS}")
        self.settings = read_toml(self.root / SETTINGS, Settings)
        self.limits = self._with(Limits(), self.settings.limits)
        for name, rules in self.settings.assignments.items():
            if (rules.due or rules.points) and not (self.root / "assignments" / name).is_dir():
                raise GnnlabError(
                    f"{self.root / SETTINGS} has rules for {name}, which is not there"
                )

    @classmethod
    def find(cls, root: Path | None = None) -> "Course":
        """The course named, else the one that holds the current folder, else the bundled one."""
        if root:
            return cls(root)
        here = [Path.cwd(), *Path.cwd().parents]
        return next((cls(path) for path in here if (path / SETTINGS).is_file()), None) or bundled()

    @property
    def names(self) -> list[str]:
        return sorted(path.parent.name for path in self.root.glob("assignments/*/checks.py"))

    @property
    def runnable(self) -> list[str]:
        """The names, less those that need PyTorch where it is not installed."""
        has_torch = importlib.util.find_spec("torch") is not None
        return [name for name in self.names if has_torch or not self.settings_of(name).torch]

    def settings_of(self, name: str) -> AssignmentSettings:
        return self.settings.assignments.get(name, AssignmentSettings())

    def limits_of(self, name: str) -> Limits:
        return self._with(self.limits, self.settings_of(name).limits)

    def _with(self, limits: Limits, changes: dict[str, Any]) -> Limits:
        try:
            return msgspec.convert(vars(replace(limits, **changes)), Limits)
        except (TypeError, ValueError, msgspec.ValidationError) as error:
            raise GnnlabError(f"{self.root / SETTINGS}: in [limits]: {error}") from None

    @property
    def secrets(self) -> list[Path]:
        return [self.root, *(self.root / folder for folder in FOLDERS)]

    def imported_by(self, sources: Iterable[str], *packages: str) -> dict[str, bytes]:
        """The files of these packages that the sources import, directly or not."""
        waiting, files = list(sources), dict[str, bytes]()
        while waiting:
            source = waiting.pop()
            for module in (m for package in packages for m in _modules(source, package)):
                for path in [*self.root.glob(f"{module}.py"), *self.root.glob(f"{module}/**/*.py")]:
                    member = path.relative_to(self.root).as_posix()
                    if member not in files:
                        files[member] = path.read_bytes()
                        waiting.append(files[member].decode("utf-8-sig"))
        return files

    def activate(self) -> None:
        """Make `import course` and `import reference` mean this course's."""
        for package in ("course", "reference"):
            init = self.root / package / "__init__.py"
            if getattr(sys.modules.get(package), "__file__", None) == str(init):
                continue
            for loaded in [name for name in sys.modules if name.partition(".")[0] == package]:
                del sys.modules[loaded]
            spec = importlib.util.spec_from_file_location(package, init)
            assert spec and spec.loader
            sys.modules[package] = importlib.util.module_from_spec(spec)
            spec.loader.exec_module(sys.modules[package])

    def copy_to(self, target: Path) -> None:
        """A copy with a seed of its own, so that its hidden inputs are nobody else's."""
        taken = [folder for folder in FOLDERS if (target / folder).exists()]
        if taken:
            raise GnnlabError(f"{target} already has {', '.join(taken)}: choose another folder")
        clutter = shutil.ignore_patterns("__pycache__", ".*")
        for folder in FOLDERS:
            shutil.copytree(
                self.root / folder, target / folder, ignore=clutter, copy_function=shutil.copyfile
            )
        settings = (target / SETTINGS).read_text(encoding="utf-8")
        fresh = re.sub(r"(?m)^seed\s*=.*$", f'seed = "{secrets.token_hex(16)}"', settings)
        (target / SETTINGS).write_text(fresh, encoding="utf-8")


def _modules(source: str, package: str) -> list[str]:
    listed = re.findall(rf"\bfrom {package} import (\([^)]*\)|.*)", source)
    dotted = re.findall(rf"\b(?:from|import) {package}\.(\w+)", source)
    return [f"{package}/{name}" for name in dotted + re.findall(r"\w+", " ".join(listed))]


def bundled() -> Course:
    """Inside the package when installed from a wheel, around it in a checkout."""
    inside = _ENGINE / "bundled"
    return Course(inside if inside.is_dir() else _ENGINE.parents[1])


def read_toml(path: Path, schema: type[T]) -> T:
    try:
        return msgspec.toml.decode(path.read_text(encoding="utf-8-sig"), type=schema)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise GnnlabError(f"{path}: {error}") from None
