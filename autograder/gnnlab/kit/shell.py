"""Running a notebook's cells with IPython's syntax and magics, and nobody at the keyboard."""

import ast
import asyncio
import builtins
import inspect
import linecache
import re
import sys
from collections.abc import Callable, Collection
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from IPython.core.error import UsageError
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from gnnlab.kit.calls import describe
from gnnlab.kit.failures import Kind
from gnnlab.kit.stopwatch import OutOfTime

_SILENT_MAGICS = ("aimport", "autoreload", "config", "debug", "matplotlib", "pdb", "timeit")
_SKIPPED_MAGICS = ("conda", "mamba", "micromamba", "pip", "uv")
_SKIPPED_CELL_MAGICS = ("!", "bash", "script", "sh", "shell", "sx", "system", "timeit")
_WRAPPER = re.compile(r"\A((?:[ \t]*(?:#.*)?\n)*)[ \t]*%%(?:time|capture|prun)\b.*")
# These worked, or may have, on the student's machine, where the rest of the cell went on to run.
_ENVIRONMENTAL = (ImportError, OSError, EOFError, UsageError, OutOfTime)


class Shell:
    def __init__(self) -> None:
        config = Config({"HistoryManager": {"enabled": False}})
        self._ipython = InteractiveShell.instance(config=config)
        self.namespace: dict[str, Any] = self._ipython.user_ns
        self.namespace.update(exit=sys.exit, quit=sys.exit)
        self._events: list[dict[str, str]] = []
        self._has_skipped = False
        self.guard: Callable[[], AbstractContextManager[None]] = nullcontext
        self._disarm()

    def run(
        self,
        source: str,
        label: str,
        skip: Collection[int] = (),
        reached: Callable[[int], None] = lambda line: None,
    ) -> list[dict[str, str]]:
        """Run a cell, except statements starting on the lines `skip`. Returns what went wrong.

        `reached` hears of each statement that might never return.
        """
        self._events = []
        try:
            statements = self._parse(source, label)
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            return [self._unparsable(error)]
        for statement in statements:
            if statement.lineno in skip:
                self._has_skipped = True
                continue
            reached(statement.lineno)
            try:
                with self.guard():
                    self._execute(statement, label)
            except SyntaxError as error:
                return [*self._events, self._unparsable(error)]
            except BaseException as error:
                if not self._survive(error):
                    break
        return self._events

    def _parse(self, source: str, label: str) -> list[ast.stmt]:
        source = _WRAPPER.sub(r"\1", source)
        try:
            # Plain Python needs no translation, which would take longer than running it.
            tree = ast.parse(source, label)
        except SyntaxError:
            blank_lines = source[: len(source) - len(source.lstrip())].count("\n")
            source = "\n" * blank_lines + self._ipython.transform_cell(source)
            tree = ast.parse(source, label)
        linecache.cache[label] = (len(source), None, source.splitlines(keepends=True), label)
        self.namespace["In"].append(source)
        return tree.body

    def _execute(self, statement: ast.stmt, label: str) -> None:
        compiler: Any = self._ipython.compile
        with compiler.extra_flags(ast.PyCF_ALLOW_TOP_LEVEL_AWAIT):
            code = compiler(ast.Module([statement], []), label, "exec")
        result = eval(code, self.namespace)
        if code.co_flags & inspect.CO_COROUTINE:
            asyncio.run(result)

    def _survive(self, error: BaseException) -> bool:
        """Record an exception, and say whether the rest of the cell should run."""
        event = describe(error, self.namespace)
        skippable = isinstance(error, _ENVIRONMENTAL) and event["kind"] not in (
            Kind.DISK,
            Kind.MEMORY,
        )
        if skippable or (self._has_skipped and isinstance(error, NameError)):
            self._has_skipped = True
            self._events.append(event | {"kind": Kind.ERROR, "skipped": "yes"})
            return True
        self._events.append(event)
        return False

    def _unparsable(self, error: BaseException) -> dict[str, str]:
        event = describe(error, self.namespace) | {"kind": Kind.ERROR}
        if isinstance(error, SyntaxError):
            event["trace"] = f"line {error.lineno}:  {(error.text or '').strip()}"
        return event

    def _disarm(self) -> None:
        """Nothing is installed, timed or waited for."""
        ipython: Any = self._ipython

        def ignore(*_: object, **__: object) -> None:
            pass

        def skipped(what: str) -> Callable[..., list[str]]:
            def note(line: str = "", *_: object, **__: object) -> list[str]:
                message = f"`{what}{line}` is not run during grading."
                self._events.append(
                    {"kind": Kind.ERROR, "message": message, "trace": "", "skipped": "yes"}
                )
                return []

            return note

        def no_keyboard(prompt: object = "") -> str:
            raise EOFError("nobody is at the keyboard during grading")

        def load_extension(name: str) -> None:
            if name.strip() != "autoreload":
                ipython.extension_manager.load_extension(name.strip())

        magics = ipython.magics_manager.magics
        magics["line"] |= dict.fromkeys(_SILENT_MAGICS, ignore)
        magics["line"] |= dict.fromkeys(("load_ext", "reload_ext"), load_extension)
        magics["line"] |= {name: skipped(f"%{name} ") for name in _SKIPPED_MAGICS}
        magics["cell"] |= {name: skipped(f"%%{name} ") for name in _SKIPPED_CELL_MAGICS}
        ipython.system = ipython.getoutput = skipped("!")
        ipython.enable_gui = ignore
        builtins.input = no_keyboard
        sys.breakpointhook = ignore
