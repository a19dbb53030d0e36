"""Cutting answers out of the reference and its variants, as source that a notebook can run."""

import ast
import copy
import functools
import re
import textwrap
from collections.abc import Collection
from pathlib import Path

Alias = tuple[ast.Import | ast.ImportFrom, ast.alias]


class SourceFile:
    def __init__(self, path: Path) -> None:
        self._path = path
        text = path.read_text(encoding="utf-8-sig")
        self._lines = text.split("\n")
        self._definitions: dict[str, ast.stmt] = {}
        self._imports: dict[str, Alias] = {}
        for node in ast.parse(text).body:
            if isinstance(node, ast.Import | ast.ImportFrom):
                self._imports |= {_bound(alias): (node, alias) for alias in node.names}
            elif name := _name_of(node):
                self._definitions[name] = node

    def stub(self, name: str) -> str:
        """The signature and docstring of a function, or a blank for a variable."""
        node = self._definitions[name]
        if not isinstance(node, ast.FunctionDef):
            return f"{name} = ..."
        if not ast.get_docstring(node):
            raise ValueError(f"{name} in {self._path} needs a docstring: it is the task")
        head = self._lines[node.lineno - 1 : node.body[0].end_lineno]
        return "\n".join([*head, "    raise NotImplementedError"])

    def answers(self, name: str) -> dict[str, ast.stmt]:
        """A top-level definition by its name or, for a variant's class, those inside it."""
        node = self._definitions[name]
        body = node.body if isinstance(node, ast.ClassDef) else [node]
        return {defined: part for part in body if (defined := _name_of(part))}

    def runnable(self, node: ast.stmt, given: Collection[str], root: Path) -> list[str]:
        """The source of `node`, after each import and helper that it uses and is not `given`."""
        parts: list[str] = []
        seen = set(given)

        def add(user: ast.stmt) -> None:
            for name in _names_in(user):
                if name in seen:
                    continue
                seen.add(name)
                if name in self._definitions:
                    add(self._definitions[name])
                elif name in self._imports:
                    parts.extend(self._imported(*self._imports[name], given, root))
            parts.append(self._source(user))

        add(node)
        return parts

    def _imported(
        self,
        node: ast.Import | ast.ImportFrom,
        alias: ast.alias,
        given: Collection[str],
        root: Path,
    ) -> list[str]:
        module = node.module or "" if isinstance(node, ast.ImportFrom) else ""
        if not module.startswith("reference."):
            alone = copy.copy(node)
            alone.names = [alias]
            return [ast.unparse(alone)]
        # A notebook cannot import the reference, so it gets a copy of the code.
        other = source_file(root / f"{module.replace('.', '/')}.py")
        *helpers, code = other.runnable(other._definitions[alias.name], given, root)
        return [*helpers, re.sub(rf"\b{alias.name}\b", _bound(alias), code, count=1)]

    def _source(self, node: ast.stmt) -> str:
        first = min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])
        return textwrap.dedent("\n".join(self._lines[first - 1 : node.end_lineno]))


def source_file(path: Path) -> SourceFile:
    return _parsed(path, path.stat().st_mtime_ns)


def names_imported_by(source: str) -> set[str]:
    imports = [n for n in ast.parse(source).body if isinstance(n, ast.Import | ast.ImportFrom)]
    return {_bound(alias) for node in imports for alias in node.names}


@functools.cache
def _parsed(path: Path, modified: int) -> SourceFile:
    return SourceFile(path)


def _bound(alias: ast.alias) -> str:
    return alias.asname or alias.name.partition(".")[0]


def _name_of(node: ast.stmt) -> str | None:
    match node:
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
            return name
        case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
            return name
    return None


def _names_in(node: ast.stmt) -> list[str]:
    nodes = list(ast.walk(node))
    names = [part for part in nodes if isinstance(part, ast.Name)]
    local = {part.arg for part in nodes if isinstance(part, ast.arg)}
    local |= {name.id for name in names if isinstance(name.ctx, ast.Store)}
    return [name.id for name in names if name.id not in local]
