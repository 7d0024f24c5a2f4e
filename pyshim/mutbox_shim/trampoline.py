"""Redirects a live function to its mutant by replacing its code object, so that no frame is added."""

from __future__ import annotations

import ast
import gc
import inspect
import warnings
from types import AsyncGeneratorType, CodeType, CoroutineType, FunctionType, GeneratorType

from mutbox_shim.catalog import Mutant
from mutbox_shim.functions import (
    UnswitchableError,
    changed_lambdas,
    compile_mutant,
    function_text,
    outermost_functions,
    outermost_lambdas,
)
from mutbox_shim.loader import Loader, walk
from mutbox_shim.request import Function

KIND_FLAGS = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR
INERT = (ast.Constant, ast.Tuple, ast.List, ast.Dict, ast.UnaryOp, ast.unaryop, ast.Name, ast.Attribute, ast.Load)
SUSPENDED_CODE = {GeneratorType: "gi_code", CoroutineType: "cr_code", AsyncGeneratorType: "ag_code"}


class Trampoline:
    """Built once in the parent, so that a child only looks things up."""

    def __init__(self, loader: Loader) -> None:
        self._loader = loader
        self._starting_at: dict[tuple[int, int], list[CodeType]] = {}
        self._functions: dict[int, list[FunctionType]] = {}
        # Lines of code that is live in a form that cannot be redirected: a suspended frame, or an altered copy.
        self._pinned: dict[int, set[int]] = {}
        # Each live function that is redirected, with an attribute and the value that it does not have now.
        self.swaps: list[tuple[FunctionType, str, object]] = []
        known: set[int] = set()
        for file, modules in loader.loaded.items():
            for module in modules:
                known.update(map(id, walk(module)))
                for code in outermost_functions(module):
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

    def redirect(self, mutant: Mutant, function: Function | None, *, in_defaults: bool) -> None:
        """Any earlier mutant must have been toggled off."""
        self.swaps = []
        if mutant.file not in self._loader.loaded:
            return  # the import hook applies it
        if function is None or mutant.file in self._loader.transformed:
            raise UnswitchableError("its module is loaded already")
        first, last = function["first"], function["last"]
        if any(first <= line <= last for line in self._pinned.get(mutant.file, ())):
            raise UnswitchableError("its function is suspended or was copied")
        if function.get("table"):
            for module in self._loader.loaded[mutant.file]:
                for original, mutated in changed_lambdas(mutant, function, outermost_lambdas(module)):
                    self._replace(original, mutated)
        else:
            self._redirect_function(mutant, function, in_defaults=in_defaults)
        self.toggle()

    def _redirect_function(self, mutant: Mutant, function: Function, *, in_defaults: bool) -> None:
        originals = self._starting_at.get((mutant.file, function["first"]))
        if not originals:
            raise UnswitchableError("its function was not compiled")
        for original in originals:
            if in_defaults:
                before = function_text(mutant.original, function)
                after = function_text(mutant.source, function, mutant.added_lines)
                for live in self._functions.get(id(original), ()):
                    self.swaps.append((live, *_changed_default(live, before, after)))
            else:
                self._replace(original, compile_mutant(mutant, function, original))

    def toggle(self) -> None:
        for index, (live, attribute, value) in enumerate(self.swaps):
            self.swaps[index] = live, attribute, getattr(live, attribute)
            setattr(live, attribute, value)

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
                self.swaps.append((live, "__code__", after))


def _shape(code: CodeType) -> tuple[object, ...]:
    return code.co_name, code.co_freevars, code.co_flags & KIND_FLAGS


def _changed_default(live: FunctionType, before: str, after: str) -> tuple[str, object]:
    """The attribute that holds the mutated default, and its new value. Neither value may take any code to work out."""
    for (key, old), (_, new) in zip(_defaults(before), _defaults(after), strict=True):
        if ast.dump(old) == ast.dump(new):
            continue
        if not all(isinstance(node, INERT) for node in (*ast.walk(old), *ast.walk(new))):
            break
        try:
            value = eval(compile(ast.Expression(new), "<default>", "eval"), {"__builtins__": {}})
        except Exception:
            break
        if isinstance(key, str):
            return "__kwdefaults__", {**(live.__kwdefaults__ or {}), key: value}
        values = live.__defaults__ or ()
        return "__defaults__", (*values[:key], value, *values[key + 1 :])
    raise UnswitchableError("its default value is no literal")


def _defaults(text: str) -> list[tuple[int | str, ast.expr]]:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        arguments = next(node for node in ast.walk(ast.parse(text)) if isinstance(node, ast.arguments))
    named = zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True)
    return [*enumerate(arguments.defaults), *((name.arg, value) for name, value in named if value)]
