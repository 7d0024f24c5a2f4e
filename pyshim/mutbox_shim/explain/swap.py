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


class Swap:
    def __init__(self, function: FunctionType, text: bytes) -> None:
        """text is that of the function's file, with the mutant in it."""
        original, module = function.__code__, parse(text)
        definition = definition_at(module, original.co_firstlineno)
        # A function can take only code with as many free variables, and a mutant may drop the last use of super().
        definition.body += [ast.parse(name).body[0] for name in original.co_freevars]
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            compiled = outermost_functions(compile(module, original.co_filename, "exec", dont_inherit=True))
        code: CodeType = next(each for each in compiled if each.co_firstlineno == original.co_firstlineno)
        if code.co_freevars != original.co_freevars:
            raise UnswitchableError
        arguments, usual = definition.args, function.__kwdefaults__ or {}
        named = zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True)
        self._function = function
        self._mutated = (
            code,
            tuple(map(_default, arguments.defaults, function.__defaults__ or ())) or None,
            {key.arg: _default(node, usual.get(key.arg)) for key, node in named if node},
        )

    @contextlib.contextmanager
    def on(self) -> Iterator[None]:
        function = self._function
        saved = function.__code__, function.__defaults__, function.__kwdefaults__
        function.__code__, function.__defaults__, function.__kwdefaults__ = self._mutated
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
