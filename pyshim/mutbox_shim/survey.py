"""What the host needs to know about the code that a traced baseline loaded."""

from __future__ import annotations

import ast
import functools
import sys
import sysconfig
import warnings
from collections import Counter
from collections.abc import Iterator
from importlib.util import decode_source
from typing import Any

from mutbox_shim.catalog import Catalog
from mutbox_shim.imports import writing_files
from mutbox_shim.loader import Loader, walk
from mutbox_shim.preload import compiled_patterns

MAX_USERS = 20
BLOCKS = ("body", "handlers", "orelse", "finalbody")
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
# Importing these does something.
NEVER_PRELOADED = frozenset({"__main__", "antigravity", "this", "readline", "rlcompleter", "sitecustomize"})

Span = tuple[int, int, int]


def survey(loader: Loader) -> dict[str, object]:
    users = _users_by_name(loader)
    return {
        "files": {file: _Outline(loader.catalog, file, users).as_json() for file in loader.loaded},
        "stdlib": _loaded_stdlib(),
        "patterns": compiled_patterns(),
        "writers": writing_files(loader.catalog, (file for _, file in _module_files())),
        "copies": list(_other_copies(loader)),
    }


class _Outline:
    def __init__(self, catalog: Catalog, file: int, users: dict[str, list[Span]]) -> None:
        self._file, self._users = file, users
        self._statements: list[tuple[int, int]] = []
        self._functions: list[dict[str, object]] = []
        self._definitions: list[dict[str, object]] = []
        self._tables: list[dict[str, object]] = []
        source = catalog.source(file)
        self._lines = decode_source(source).split("\n")
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            module = ast.parse(source)
        starts = Counter(node.lineno for node in ast.walk(module) if isinstance(node, ast.Lambda))
        # Some versions of Python give equal lambdas of one line the same code, so that none can be changed alone.
        self._crowded_lines = {line for line, lambdas in starts.items() if lambdas > 1}
        self._visit(module.body, [])

    def as_json(self) -> dict[str, object]:
        return {
            "statements": self._statements,
            "functions": self._functions,
            "definitions": self._definitions,
            "tables": self._tables,
        }

    def _visit(self, block: list[Any], classes: list[ast.ClassDef] | None) -> None:
        """classes is None inside a function."""
        for node in block:
            first, last = _first_line(node), node.end_lineno
            inner = [child for name in BLOCKS for child in getattr(node, name, ())]
            for case in getattr(node, "cases", ()):
                self._statement(case.pattern.lineno, (case.guard or case.pattern).end_lineno)
                inner += case.body
            header_end = last
            if inner:
                # Code may share its line with the end of a header.
                header_end = _header_end(node)
                if not isinstance(node, ast.Match):
                    header_end = max(header_end, _first_line(inner[0]) - 1)
            self._statement(first, header_end)
            if classes is not None:
                self._definition(node, first, header_end, classes)
                self._table(node, classes)
            if isinstance(node, FUNCTIONS):
                if classes is not None:
                    body = _first_line(node.body[0])
                    lines = {"first": first, "header": node.lineno, "body": body, "last": last}
                    inline = self._is_inline(node.body[0])
                    self._functions.append({**lines, "classes": [each.name for each in classes], "inline": inline})
                self._visit(inner, None)
            elif isinstance(node, ast.ClassDef) and classes is not None:
                self._visit(inner, [*classes, node])
            else:
                self._visit(inner, classes)

    def _is_inline(self, node: ast.stmt) -> bool:
        return bool(self._lines[node.lineno - 1].encode()[: node.col_offset].strip())

    def _table(self, node: Any, classes: list[ast.ClassDef]) -> None:
        """The body of a lambda does not run with the statement that holds it, so it is switched like a function's."""
        if isinstance(node, (ast.Assign, ast.AnnAssign, ast.Expr)) and node.value and not self._is_inline(node):
            lambdas = list(_lambdas(node.value))
            if lambdas and self._crowded_lines.isdisjoint(range(node.lineno, (node.end_lineno or 0) + 1)):
                lines = {"first": node.lineno, "last": node.end_lineno, "classes": [each.name for each in classes]}
                self._tables.append({**lines, "table": True, "lambdas": lambdas})

    def _statement(self, first: int, last: int) -> None:
        """Not every line of a long statement is traced, so all of them count when one does."""
        if last > first:
            self._statements.append((first, last))

    def _definition(self, node: Any, first: int, last: int, classes: list[ast.ClassDef]) -> None:
        """Code that runs at import is most likely noticed by the tests of the code that uses it."""
        users: list[Span] = []
        if isinstance(node, (*FUNCTIONS, ast.ClassDef)):
            users = [(self._file, first, node.end_lineno or last)]
        elif isinstance(node, (ast.Assign, ast.AnnAssign, ast.AugAssign)):
            users = [(self._file, each.lineno, each.end_lineno or last) for each in classes[-1:]]
            for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
                users += self._users.get(str(getattr(target, "id", getattr(target, "attr", ""))), [])
        if users:
            self._definitions.append({"first": first, "last": max(first, last), "users": users[:MAX_USERS]})


def _lambdas(expression: ast.AST) -> Iterator[dict[str, object]]:
    """The places of the outermost lambdas, but for any in a comprehension, whose code may lie elsewhere."""
    nodes = [expression]
    while nodes:
        node = nodes.pop()
        if isinstance(node, ast.Lambda):
            start, end = (node.body.lineno, node.body.col_offset), (node.body.end_lineno, node.body.end_col_offset)
            yield {"first": node.lineno, "start": start, "end": end}
        elif not isinstance(node, COMPREHENSIONS):
            nodes += ast.iter_child_nodes(node)


def _first_line(node: Any) -> int:
    return int(min([node.lineno, *(decorator.lineno for decorator in getattr(node, "decorator_list", ()))]))


def _header_end(node: ast.AST) -> int:
    parts = [value for name, value in ast.iter_fields(node) if name not in BLOCKS]
    return max((getattr(part, "end_lineno", 0) or 0 for part in parts), default=0)


def _users_by_name(loader: Loader) -> dict[str, list[Span]]:
    users: dict[str, list[Span]] = {}
    for file, modules in loader.loaded.items():
        for code in list(walk(modules[0]))[1:]:
            if code.co_names and "__qualname__" not in code.co_names[:3]:
                last = max(line or 0 for _, _, line in code.co_lines())
                for name in code.co_names:
                    users.setdefault(name, []).append((file, code.co_firstlineno, last))
    return users


def _module_files() -> Iterator[tuple[str, str]]:
    for name, module in list(sys.modules.items()):
        if type(module) is type(sys) and isinstance(file := vars(module).get("__file__"), str):
            yield name, file


@functools.cache
def _stdlib_folder() -> str:
    return sysconfig.get_path("stdlib")


def _is_stdlib(name: str, file: str) -> bool:
    in_library = file.startswith(_stdlib_folder()) and "-packages/" not in file
    return in_library and name.partition(".")[0] in sys.stdlib_module_names


def _loaded_stdlib() -> list[str]:
    return [name for name, file in _module_files() if name not in NEVER_PRELOADED and _is_stdlib(name, file)]


def _other_copies(loader: Loader) -> Iterator[dict[str, object]]:
    """Modules that are named like a file in scope that was never loaded, and come from elsewhere."""
    catalog = loader.catalog
    unloaded: dict[str, list[tuple[int, str]]] = {}
    for index, name in enumerate(catalog.names):
        if index not in loader.loaded:
            parts = name.removesuffix(".py").removesuffix("/__init__").split("/")
            for depth in range(len(parts)):
                unloaded.setdefault(".".join(parts[depth:]), []).append((index, "/".join(parts[:depth]) or "."))
    for name, file in _module_files():
        if file.endswith(".py") and catalog.index_of(file) is None and not _is_stdlib(name, file):
            for index, folder in unloaded.get(name, ()):
                yield {"file": index, "folder": folder, "path": file}
