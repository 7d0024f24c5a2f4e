"""Puts a mutant into a live function, or into a variable that this reads, for a while."""

from __future__ import annotations

import ast
import contextlib
import functools
import sys
import warnings
from collections.abc import Iterable, Iterator
from types import CodeType, FunctionType
from typing import Any

from mutbox_shim.functions import UnswitchableError, outermost_functions
from mutbox_shim.loader import walk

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
    def __init__(self, function: FunctionType, text: bytes, closures: Iterable[FunctionType] = ()) -> None:
        """text is that of the function's file, with the mutant in it.

        closures are those that the function has made already, as a decorator does while the project is imported.
        """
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
        self.definition, self._function = definition, function
        pairs = dict(zip(walk(original), walk(code), strict=False))
        self._closures = [
            (each, each.__code__, other)
            for each in closures
            if (other := pairs.get(each.__code__))
            and (other.co_name, other.co_freevars) == (each.__code__.co_name, each.__code__.co_freevars)
        ]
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
        for closure, _, mutated in self._closures:
            closure.__code__ = mutated
        try:
            yield
        finally:
            for closure, original, _ in self._closures:
                closure.__code__ = original
            function.__code__, function.__defaults__, function.__kwdefaults__ = saved


class SettingSwap:
    """What the module has derived from the variable stays as it is, so only a new process proves a difference."""

    def __init__(self, function: FunctionType, setting: str, value: str) -> None:
        """setting leads from the function's module to the variable, and value is its mutated expression."""
        *owners, self._name = setting.split(".")
        try:
            self._holder: object = functools.reduce(getattr, owners, sys.modules[function.__globals__["__name__"]])
            self._original = vars(self._holder)[self._name]
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                self._mutated = eval(f"({value}\n)", {**function.__globals__, **vars(self._holder)})
            setattr(self._holder, self._name, self._original)  # the member of an enum refuses
        except Exception as error:
            raise UnswitchableError from error

    @contextlib.contextmanager
    def on(self) -> Iterator[None]:
        setattr(self._holder, self._name, self._mutated)
        try:
            yield
        finally:
            setattr(self._holder, self._name, self._original)


def _default(node: ast.expr, usual: object) -> object:
    """Only a literal is taken from the mutant, since any other value may have to be the very same object."""
    try:
        return ast.literal_eval(node)
    except ValueError:
        return usual
