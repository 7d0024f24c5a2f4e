"""Turns the values of a function's parameters into a step that calls it with them."""

from __future__ import annotations

import contextlib
import functools
import inspect
import sys
from collections.abc import Callable, Mapping
from types import FunctionType
from typing import Any

from mutbox_shim.explain.facts import literal
from mutbox_shim.explain.scenario import Argument, Node, Step
from mutbox_shim.explain.spelling import UnspeakableError, checked_name

Speller = Callable[[object], Node]

if sys.version_info >= (3, 14):
    from annotationlib import Format

    # An annotation may name something that only a type checker imports, so it must not be evaluated.
    _signature = functools.partial(inspect.signature, annotation_format=Format.STRING)
else:
    _signature = inspect.signature


@functools.cache
def parameters_of(function: FunctionType) -> list[inspect.Parameter]:
    return list(_signature(function, follow_wrapped=False).parameters.values())


def unwrapped(function: FunctionType, values: dict[str, Any]) -> tuple[FunctionType, dict[str, Any]]:
    """A wrapper that takes any arguments says nothing of their names and defaults, but the function in it does."""
    inner, parameters = inspect.unwrap(function), parameters_of(function)
    rest = [each.name for each in parameters if each.kind is each.VAR_POSITIONAL]
    if inner is function or type(inner) is not FunctionType or not rest:
        return function, values
    first = [values[each.name] for each in parameters if each.kind < each.VAR_POSITIONAL]
    named: dict[str, Any] = next((values[each.name] for each in parameters if each.kind is each.VAR_KEYWORD), {})
    try:
        bound = inspect.Signature(parameters_of(inner)).bind(*first, *values[rest[0]], **named)
    except TypeError:  # the wrapper adds some
        return function, values
    bound.apply_defaults()
    return inner, dict(bound.arguments)


def step_of(
    name: str, function: FunctionType, parameters: list[inspect.Parameter], values: Mapping[str, Any], spell: Speller
) -> Step:
    arguments = []
    has_rest = any(each.kind is each.VAR_POSITIONAL and values[each.name] for each in parameters)
    for parameter in parameters:
        value, kind, is_optional = values[parameter.name], parameter.kind, parameter.default is not parameter.empty
        if kind is parameter.VAR_POSITIONAL:
            arguments += [Argument(f"{parameter.name}_{i}", spell(each), is_rest=True) for i, each in enumerate(value)]
        elif kind is parameter.VAR_KEYWORD:
            arguments += [Argument(checked_name(key), spell(each), by_name=True) for key, each in value.items()]
        else:
            in_place = kind is parameter.POSITIONAL_ONLY or (has_rest and kind is not parameter.KEYWORD_ONLY)
            given = _optional(value, parameter, spell) if is_optional and not (in_place and has_rest) else spell(value)
            by_name = kind is parameter.KEYWORD_ONLY or (is_optional and not in_place)
            default = (literal(parameter.default) or "") if is_optional else None
            annotation = "" if parameter.annotation is parameter.empty else str(parameter.annotation)
            arguments.append(Argument(parameter.name, given, by_name, default, annotation))
    flags = function.__code__.co_flags
    return Step(
        name and checked_name(name),
        tuple(arguments),
        is_async=bool(flags & inspect.CO_COROUTINE),
        takes_any_keyword=bool(flags & inspect.CO_VARKEYWORDS),
        is_generator=bool(flags & inspect.CO_GENERATOR),
    )


def _optional(value: object, parameter: inspect.Parameter, spell: Speller) -> Node | None:
    with contextlib.suppress(UnspeakableError):
        return None if value is parameter.default else spell(value)
    return None


def constructor_step(value: object, spell: Speller) -> Step:
    """Guesses how an object was made, from the attributes that have the names of its constructor's parameters."""
    candidates = (inspect.getattr_static(type(value), name) for name in ("__init__", "__new__"))
    function = next(
        (each for each in (getattr(each, "__func__", each) for each in candidates) if _is_plain(each)), None
    )
    if function is None:
        if type(value).__init__ is not object.__init__ or type(value).__new__ is not object.__new__:
            raise UnspeakableError
        return Step("", ())
    parameters = parameters_of(function)[1:]
    return step_of("", function, parameters, {each.name: _kept(value, each) for each in parameters}, spell)


def _is_plain(function: object) -> bool:
    return type(function) is FunctionType


def _kept(holder: object, parameter: inspect.Parameter) -> object:
    if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
        return {}
    for name in (parameter.name, "_" + parameter.name):
        found = inspect.getattr_static(holder, name, parameter.empty)
        # The field of a named tuple or a slot is read with no code of the project.
        if type(found).__name__ in ("_tuplegetter", "member_descriptor"):
            return found.__get__(holder)
        if found is not parameter.empty and not hasattr(type(found), "__get__"):
            return found
    if parameter.default is parameter.empty:
        raise UnspeakableError
    return parameter.default
