"""Which test files do more than define things as they are imported."""

from __future__ import annotations

import ast
import contextlib
import os
import warnings
from collections.abc import Iterable
from pathlib import Path

from mutbox_shim import buildcache
from mutbox_shim.catalog import Catalog

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)


def writing_files(catalog: Catalog, loaded: Iterable[str]) -> list[str]:
    """A whole run imports these before its first test, and what they set can make up for a mutant."""
    found = []
    for path in loaded:
        name = os.path.relpath(path, catalog.root)
        ours = name.endswith(".py") and not name.startswith("../") and "-packages/" not in name
        if ours and catalog.index_of(path) is None:
            with contextlib.suppress(OSError, SyntaxError, ValueError, RecursionError):
                if _is_writing(path):
                    found.append(name)
    return found


def parse_quietly(source: bytes) -> ast.Module:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return ast.parse(source)


def _is_writing(path: str) -> bool:
    source = Path(path).read_bytes()
    return buildcache.current.recall("writes", path, source, lambda: _writes(parse_quietly(source)))


def _writes(node: ast.AST) -> bool:
    if isinstance(node, FUNCTIONS) or (isinstance(node, ast.If) and "__name__" in ast.unparse(node.test)):
        return False
    stores = isinstance(node, (ast.Attribute, ast.Subscript)) and not isinstance(node.ctx, ast.Load)
    # A call whose result is dropped is there for its effect.
    calls = isinstance(node, ast.Expr) and isinstance(node.value, ast.Call)
    return stores or calls or any(map(_writes, ast.iter_child_nodes(node)))
