"""Redirects a live function to its mutant by replacing its code object, so that no frame is added."""

from __future__ import annotations

import __future__

import gc
import inspect
import warnings
from importlib.util import decode_source
from types import AsyncGeneratorType, CodeType, CoroutineType, FunctionType, GeneratorType

from mutbox_shim.catalog import Mutant
from mutbox_shim.loader import Loader, walk
from mutbox_shim.request import Function

KIND_FLAGS = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR
FUTURE_FLAGS = __future__.annotations.compiler_flag
SUSPENDED_CODE = {GeneratorType: "gi_code", CoroutineType: "cr_code", AsyncGeneratorType: "ag_code"}


class UnswitchableError(Exception):
    """The mutant needs a slower path."""


class Trampoline:
    """Built once in the parent, so that a child only looks things up."""

    def __init__(self, loader: Loader) -> None:
        self._loader = loader
        self._starting_at: dict[tuple[int, int], list[CodeType]] = {}
        self._functions: dict[int, list[FunctionType]] = {}
        # Lines of code that is live in a form that cannot be redirected: a suspended frame, or an altered copy.
        self._pinned: dict[int, set[int]] = {}
        known = set()
        for file, modules in loader.loaded.items():
            for module in modules:
                known.update(map(id, walk(module)))
                for code in _outermost_functions(module):
                    self._starting_at.setdefault((file, code.co_firstlineno), []).append(code)
        for thing in gc.get_objects():
            kind = type(thing)
            if kind is FunctionType:
                if id(thing.__code__) in known:
                    self._functions.setdefault(id(thing.__code__), []).append(thing)
                else:
                    self._pin(thing.__code__)
            elif type(kind) is type and kind in SUSPENDED_CODE:
                self._pin(getattr(thing, SUSPENDED_CODE[kind]))

    def _pin(self, code: CodeType) -> None:
        file = self._loader.catalog.index_of(code.co_filename)
        if file is not None:
            self._pinned.setdefault(file, set()).add(code.co_firstlineno)

    def redirect(self, mutant: Mutant, function: Function | None) -> None:
        if mutant.file not in self._loader.loaded:
            return  # the import hook applies it
        if function is None or mutant.file in self._loader.transformed:
            raise UnswitchableError("its module is loaded already")
        first, last = function["first"], function["last"]
        if any(first <= line <= last for line in self._pinned.get(mutant.file, ())):
            raise UnswitchableError("its function is suspended or was copied")
        originals = self._starting_at.get((mutant.file, first))
        if not originals:
            raise UnswitchableError("its function was not compiled")
        lines = decode_source(mutant.source).split("\n", last + mutant.added_lines)
        text = _in_context(lines[first - 1 : last + mutant.added_lines], first, function["classes"])
        body_indent = _indent(lines[function["body"] - 1])
        for original in originals:
            # A function's cells cannot change, and the mutant may have dropped the only super().
            keeper = f"\n{body_indent}if 0: __class__" if "__class__" in original.co_freevars else ""
            self._replace(original, _compile(text + keeper, original))

    def _replace(self, original: CodeType, mutated: CodeType) -> None:
        old, new = list(walk(original)), list(walk(mutated))
        if len(old) != len(new):
            if any(id(nested) in self._functions for nested in old[1:]):
                raise UnswitchableError("it changes which closures exist")
            old, new = old[:1], new[:1]
        for before, after in zip(old, new, strict=True):
            for live in self._functions.get(id(before), ()):
                if _shape(before) != _shape(after):
                    raise UnswitchableError("it changes a closure's variables or a function's kind")
                live.__code__ = after


def _shape(code: CodeType) -> tuple[object, ...]:
    return code.co_name, code.co_freevars, code.co_flags & KIND_FLAGS


def _outermost_functions(code: CodeType) -> list[CodeType]:
    """Looks through class bodies and type parameters, and leaves out lambdas and comprehensions."""
    found = []
    for nested in code.co_consts:
        if isinstance(nested, CodeType):
            if not nested.co_flags & inspect.CO_NEWLOCALS or nested.co_name.startswith("<generic"):
                found += _outermost_functions(nested)
            elif nested.co_name.isidentifier() and nested.co_name != "__annotate__":
                found.append(nested)
    return found


def _indent(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]


def _in_context(lines: list[str], first: int, classes: list[str]) -> str:
    """The function on its own lines and inside its classes, for private names, super() and __qualname__."""
    indent = _indent(lines[0])
    headers = [f"{indent[:depth]}class {name}:" for depth, name in enumerate(classes)]
    if indent and not headers:
        headers = ["if 1:"]
    return "\n" * (first - 1 - len(headers)) + "\n".join(headers + lines)


def _compile(text: str, original: CodeType) -> CodeType:
    # Whether a SyntaxWarning fails the suite depends on the filters in force at import.
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        try:
            flags = original.co_flags & FUTURE_FLAGS
            module = compile(text, original.co_filename, "exec", flags, dont_inherit=True)
        except SyntaxError as error:
            raise UnswitchableError(f"it does not compile alone: {error.msg}") from error
    for code in _outermost_functions(module):
        if code.co_name == original.co_name:
            return code
    raise UnswitchableError("its function has another name")
