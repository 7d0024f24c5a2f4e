"""Compiles one mutated function alone, which takes a fraction of the time of its file."""

from __future__ import annotations
import __future__

import inspect
import marshal
import warnings
from importlib.util import decode_source
from types import CodeType
from typing import Any

from mutbox_shim.catalog import Mutant
from mutbox_shim.loader import walk
from mutbox_shim.request import Function

FUTURE_FLAGS = __future__.annotations.compiler_flag


class UnswitchableError(Exception):
    """The mutant needs a slower path."""


def outermost_functions(code: CodeType) -> list[CodeType]:
    """Looks through class bodies and type parameters, and leaves out lambdas and comprehensions."""
    found = []
    for nested in code.co_consts:
        if isinstance(nested, CodeType):
            if not nested.co_flags & inspect.CO_NEWLOCALS or nested.co_name.startswith("<generic"):
                found += outermost_functions(nested)
            elif nested.co_name.isidentifier() and nested.co_name != "__annotate__":
                found.append(nested)
    return found


def outermost_lambdas(code: CodeType) -> list[CodeType]:
    """Those that lie in no function. It looks through class bodies."""
    found = []
    for nested in code.co_consts:
        if isinstance(nested, CodeType):
            if not nested.co_flags & inspect.CO_NEWLOCALS:
                found += outermost_lambdas(nested)
            elif nested.co_name == "<lambda>":
                found.append(nested)
    return found


def function_text(source: bytes, function: Function, added_lines: int = 0) -> str:
    """The function on its own lines and inside its classes, for private names, super() and __qualname__."""
    first, last = function["first"], function["last"] + added_lines
    lines = decode_source(source).split("\n", last)[first - 1 : last]
    indent = _indent(lines[0])
    headers = [f"{indent[:depth]}class {name}:" for depth, name in enumerate(function["classes"])]
    if indent and not headers:
        headers = ["if 1:"]
    return "\n" * (first - 1 - len(headers)) + "\n".join(headers + lines)


def compile_mutant(mutant: Mutant, function: Function, original: CodeType) -> CodeType:
    text = function_text(mutant.source, function, mutant.added_lines)
    if "__class__" in original.co_freevars:
        # A function's cells cannot change, and the mutant may have dropped the only super().
        body = text.split("\n")[function["body"] - 1]
        text += f"\n{_indent(body)}if 0: __class__"
    for code in outermost_functions(_compile_alone(text, original)):
        if code.co_name == original.co_name:
            return _with_constants_of(original, code)
    raise UnswitchableError("its function has another name")


def changed_lambdas(mutant: Mutant, table: Function, lambdas: list[CodeType]) -> list[tuple[CodeType, CodeType]]:
    """Takes the outermost lambdas of the mutant's module, and pairs each that the mutant changes with its new code."""
    originals = [code for code in lambdas if table["first"] <= code.co_firstlineno <= table["last"]]
    if not originals:
        raise UnswitchableError("its lambda was not compiled")
    mutated = outermost_lambdas(_compile_alone(function_text(mutant.source, table, mutant.added_lines), originals[0]))
    if len(mutated) != len(originals):
        raise UnswitchableError("it changes which lambdas exist")
    return [(old, _with_constants_of(old, new)) for old, new in zip(originals, mutated, strict=True) if old != new]


def _compile_alone(text: str, original: CodeType) -> CodeType:
    # A test may look at the warnings of an import, so a mutant that gives one must be imported.
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        try:
            flags = original.co_flags & FUTURE_FLAGS
            module: CodeType = compile(text, original.co_filename, "exec", flags, dont_inherit=True)
        except SyntaxError as error:
            raise UnswitchableError(f"it does not compile alone: {error.msg}") from error
    return module


def _with_constants_of(original: CodeType, code: CodeType) -> CodeType:
    constants = (each for nested in walk(original) for each in nested.co_consts)
    return _with_constants(code, {_key(each): each for each in constants if not isinstance(each, CodeType)})


def _with_constants(code: CodeType, known: dict[object, object]) -> CodeType:
    """Equal constants of one file are one object, which `is` can tell."""
    constants = (
        _with_constants(each, known) if isinstance(each, CodeType) else known.get(_key(each), each)
        for each in code.co_consts
    )
    return code.replace(co_consts=tuple(constants))


def _key(constant: Any) -> object:
    """Tells 1 from 1.0 and True. Later formats also record how an object is shared."""
    try:
        return marshal.dumps(constant, 2)
    except ValueError:
        return id(constant)  # a slice, from Python 3.14 on


def graft(module: CodeType, mutant: Mutant, function: Function) -> CodeType | None:
    """The module's code with a mutated function body in it, or None if compiling the file could give other code."""
    originals = [code for code in outermost_functions(module) if code.co_firstlineno == function["first"]]
    if len(originals) != 1 or mutant.added_lines:
        return None
    try:
        mutated = compile_mutant(mutant, function, originals[0])
    except UnswitchableError:
        return None
    return _with_code(module, originals[0], mutated) if mutated.co_freevars == originals[0].co_freevars else None


def _with_code(code: CodeType, old: CodeType, new: CodeType) -> CodeType:
    if code is old:
        return new
    if code.co_firstlineno > old.co_firstlineno:
        return code
    constants = [_with_code(each, old, new) if isinstance(each, CodeType) else each for each in code.co_consts]
    changed = any(after is not before for after, before in zip(constants, code.co_consts, strict=True))
    return code.replace(co_consts=tuple(constants)) if changed else code


def _indent(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]
