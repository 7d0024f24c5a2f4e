"""What the host needs to know about the code that a traced baseline loaded."""

from __future__ import annotations

import ast
import functools
import sys
import sysconfig
from collections import Counter
from collections.abc import Iterator
from importlib.util import decode_source
from typing import Any

from mutbox_shim import buildcache
from mutbox_shim.catalog import Catalog
from mutbox_shim.imports import parse_quietly, writing_files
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
        "files": {file: _outline_of(loader.catalog, file, users) for file in loader.loaded},
        "stdlib": _loaded_stdlib(),
        "patterns": compiled_patterns(),
        "writers": writing_files(loader.catalog, (file for _, file in _module_files())),
        "copies": list(_other_copies(loader)),
    }


def _outline_of(catalog: Catalog, file: int, users: dict[str, list[Span]]) -> dict[str, object]:
    source = catalog.source(file)
    outline = buildcache.current.recall("outline", catalog.paths[file], source, lambda: _Outline(source).parts())
    definitions = []
    for first, last, spans, names in outline["definitions"]:
        found = [(file, *span) for span in spans] + [user for name in names for user in users.get(name, ())]
        if found:
            definitions.append({"first": first, "last": last, "users": found[:MAX_USERS]})
    return outline | {"definitions": definitions}


class _Outline:
    """What one file's text shows by itself."""

    def __init__(self, source: bytes) -> None:
        self._statements: list[tuple[int, int]] = []
        self._functions: list[dict[str, object]] = []
        # Each has its lines, those of the code here that uses it, and the names by which other code may.
        self._definitions: list[tuple[int, int, list[tuple[int, int]], list[str]]] = []
        self._tables: list[dict[str, object]] = []
        self._lines = decode_source(source).split("\n")
        module = parse_quietly(source)
        starts = Counter(node.lineno for node in ast.walk(module) if isinstance(node, ast.Lambda))
        # Some versions of Python give equal lambdas of one line the same code, so that none can be changed alone.
        self._crowded_lines = {line for line, lambdas in starts.items() if lambdas > 1}
        self._visit(module.body, [])

    def parts(self) -> dict[str, Any]:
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
        if isinstance(node, (*FUNCTIONS, ast.ClassDef)):
            self._definitions.append((first, max(first, last), [(first, node.end_lineno or last)], []))
        elif isinstance(node, (ast.Assign, ast.AnnAssign, ast.AugAssign)):
            spans = [(each.lineno, each.end_lineno or last) for each in classes[-1:]]
            targets = node.targets if isinstance(node, ast.Assign) else [node.target]
            names = [str(getattr(target, "id", getattr(target, "attr", ""))) for target in targets]
            self._definitions.append((first, max(first, last), spans, names))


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
