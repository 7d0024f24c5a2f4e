"""Puts a mutant into a live function for a while."""

from __future__ import annotations

import ast
import contextlib
import warnings
from collections.abc import Iterator
from types import CodeType, FunctionType
from typing import Any

from mutbox_shim.functions import UnswitchableError, outermost_functions

DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


def parse(text: bytes) -> ast.Module:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return ast.parse(text)


def definition_at(module: ast.Module, first_line: int) -> Any:
    for node in ast.walk(module):
        if isinstance(node, DEFINITIONS) and min(each.lineno for each in (node, *node.decorator_list)) == first_line:
            return node
    raise UnswitchableError


@contextlib.contextmanager
def mutated(function: FunctionType, text: bytes) -> Iterator[None]:
    """text is that of the function's file, with the mutant in it."""
    original = function.__code__
    module = parse(text)
    arguments = definition_at(module, original.co_firstlineno).args
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        compiled = outermost_functions(compile(module, original.co_filename, "exec", dont_inherit=True))
    code: CodeType = next(each for each in compiled if each.co_firstlineno == original.co_firstlineno)
    if code.co_freevars != original.co_freevars:
        raise UnswitchableError
    saved = original, function.__defaults__, function.__kwdefaults__
    named = zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True)
    function.__code__ = code
    function.__defaults__ = tuple(map(_default, arguments.defaults, saved[1] or ())) or None
    function.__kwdefaults__ = {key.arg: _default(node, (saved[2] or {})[key.arg]) for key, node in named if node}
    try:
        yield
    finally:
        function.__code__, function.__defaults__, function.__kwdefaults__ = saved


def _default(node: ast.expr, usual: object) -> object:
    """Only a literal is taken from the mutant, since any other value may have to be the very same object."""
    try:
        return ast.literal_eval(node)
    except ValueError:
        return usual
