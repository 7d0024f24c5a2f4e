"""Breaks a value down into small facts, such as `result.total` being `4`, without running any of the project's code.

The name of a fact is an expression, and its text is a literal unless it starts with "<".
"""

from __future__ import annotations

import builtins
import contextlib
import enum
import hashlib
import io
import itertools
import sys
from collections import deque
from collections.abc import Container, Iterator
from types import BuiltinFunctionType, FunctionType, MemberDescriptorType, MethodType, ModuleType
from typing import Any, NamedTuple

MAX_FACTS = 400
MAX_DEPTH = 6
MAX_TEXT = 200
SCALARS = (type(None), bool, int, float, str, bytes)
SEQUENCES = (list, tuple, deque)
# Their text says all about them.
VALUE_MODULES = frozenset({"datetime", "decimal", "fractions", "ipaddress", "pathlib", "uuid", "zoneinfo"})
# This fact says that part of a value is unknown, as it has yet to be worked out or is past the limit.
OPAQUE = "<opaque>"
OPENED_BY = {"[": "'list'", "{": "'dict'"}

Facts = dict[str, str]
# Objects, each with its path.
Met = list[tuple[str, Any]]


class Limits(NamedTuple):
    facts: int
    depth: int


OF_CALL = Limits(MAX_FACTS, MAX_DEPTH)
# A file is loaded once, so there is time for a long table.
OF_LOAD = Limits(20_000, 12)


def literal(value: Any, room: int = MAX_TEXT) -> str | None:
    """The source of a value that is made only of scalars and plain containers, if that is short."""
    kind = type(value)
    if kind in SCALARS:
        too_long = value.bit_length() > 3 * room if kind is int else kind in (str, bytes) and len(value) > room
        return None if too_long or (kind is float and repr(value)[-1].isalpha()) else repr(value)
    if kind not in (list, tuple, set, dict) or 3 * len(value) > room:
        return None
    parts: list[str] = []
    for item in itertools.chain.from_iterable(value.items()) if kind is dict else value:
        if room <= 0 or (part := literal(item, room - 2)) is None:
            return None
        parts.append(part)
        room -= len(part) + 2
    return "{" + ", ".join(sorted(parts)) + "}" if kind is set and value else repr(value)


def brief(value: object) -> str:
    return literal(value, 40) or f"<{type(value).__name__}>"


def facts_of(
    roots: dict[str, object], limits: Limits = OF_CALL, met: Met | None = None, closed: Container[int] = ()
) -> Facts:
    """Goes breadth first, so that the limit costs only the deepest facts. It adds the objects that it meets to met.

    It looks into an object whose ID is among the closed ones only if that is a root.
    """
    facts: Facts = {}
    seen: dict[int, object] = {}
    waiting = deque((name, value, 0) for name, value in roots.items())
    while waiting and len(facts) < limits.facts:
        path, value, depth = waiting.popleft()
        # A set's own text is cut short, which would hide the member that differs.
        if limits is OF_LOAD and (members := _members(path, value)):
            facts.update(members)
        elif (text := literal(value)) is not None:
            facts[path] = text
            # One item may differ by itself, such as the time, and hide what the others say.
            if type(value) not in SCALARS and depth < MAX_DEPTH // 2:
                waiting.extend((name, part, depth + 1) for name, part in _parts(path, value))
        elif id(value) not in seen:
            seen[id(value)] = value
            facts.update(_own_facts(path, value))
            if met is not None:
                met.append((path, value))
            if depth < limits.depth and not (depth and id(value) in closed):
                with contextlib.suppress(RuntimeError):  # another thread has changed it
                    parts = itertools.islice(_parts(path, value), limits.facts)
                    waiting.extend((name, part, depth + 1) for name, part in parts)
    if waiting:
        facts["…"] = OPAQUE
    return facts


def _members(path: str, value: Any) -> Facts:
    """One for each member of a set that has only literals."""
    if type(value) not in (set, frozenset) or len(value) > MAX_FACTS:
        return {}
    members = sorted(literal(member) or "" for member in value)
    return {f"{member} in {path}": "True" for member in members} if all(members) else {}


def _own_facts(path: str, value: Any) -> Facts:
    kind = type(value)
    facts = {f"type({path}).__name__": repr(kind.__name__)}
    if issubclass(kind, enum.Enum):
        facts[f"{path}.name"] = repr(value._name_)
    elif issubclass(kind, (type, FunctionType, BuiltinFunctionType, ModuleType)):
        facts[f"{path}.__name__"] = repr(getattr(value, "__name__", ""))
    elif kind in (io.StringIO, io.BytesIO):
        facts[f"{path}.getvalue()"] = "<closed>" if value.closed else text_of(value.getvalue())
    elif str(kind.__module__).partition(".")[0] in VALUE_MODULES or kind in (complex, range, bytearray, float):
        facts[f"str({path})"] = text_of(str(value))
    elif base := next((each for each in kind.__mro__ if str(each.__module__) in VALUE_MODULES), None):
        with contextlib.suppress(Exception):  # it may be half made
            facts[path] = f"<{text_of(base.__str__(value))}>"  # type: ignore[call-arg]  # it is no bound method
    elif issubclass(kind, (set, frozenset)):
        items = set.__iter__(value) if issubclass(kind, set) else frozenset.__iter__(value)
        facts[path] = f"<{text_of(sorted(map(brief, items)))}>"
    elif base := _base_among(kind, (str, bytes, int, float)):
        facts[path] = text_of(value if kind is base else base.__getnewargs__(value)[0])
    elif base := _base_among(kind, (dict, *SEQUENCES)):
        facts[f"len({path})"] = repr(base.__len__(value))
    if hasattr(kind, "__next__") or hasattr(kind, "__await__") or (kind is FunctionType and value.__closure__):
        facts[path] = OPAQUE
    return facts


def _base_among(kind: type, bases: tuple[type, ...]) -> Any:
    return next((base for base in bases if issubclass(kind, base)), None)


def text_of(value: Any) -> str:
    whole = hex(value) if isinstance(value, int) else repr(value)
    digest = hashlib.blake2b(whole.encode(errors="replace"), digest_size=4).hexdigest()
    return literal(value) or f"<{whole[:60]}… {digest}>"


def _parts(path: str, value: Any) -> Iterator[tuple[str, object]]:
    kind = type(value)
    if issubclass(kind, (type, FunctionType, MethodType, enum.Enum)) or kind.__module__ == "logging":
        return
    # A module that the code has just made is a result like any other.
    if issubclass(kind, ModuleType) and (kind is not ModuleType or id(value) in map(id, list(sys.modules.values()))):
        return
    if issubclass(kind, dict):
        for index, (key, item) in enumerate(list(dict.items(value))):
            name = _builtin_name(key) or literal(key)
            yield (f"{path}[{name}]" if name else f"list({path}.values())[{index}]"), item
    elif base := _base_among(kind, SEQUENCES):
        yield from ((f"{path}[{index}]", item) for index, item in enumerate(base.__iter__(value)))
    elif issubclass(kind, BaseException):
        yield f"{path}.args", value.args
    if str(kind.__module__).partition(".")[0] not in VALUE_MODULES:
        named = ((name, item) for name, item in _attributes(value) if str(name).isidentifier())
        yield from ((f"{path}.{_public_name(kind, name)}", item) for name, item in named)


def _builtin_name(key: object) -> str | None:
    name = key.__name__ if type(key) is type else ""
    return name if name and getattr(builtins, name, None) is key else None


def _public_name(kind: type, name: str) -> str:
    """A private attribute goes by the name of the property that only returns it."""
    if not name.startswith("_"):
        return name
    public = name.rpartition("__")[2].lstrip("_")
    member = next((vars(owner)[public] for owner in kind.__mro__ if public in vars(owner)), None)
    code = getattr(member.fget, "__code__", None) if type(member) is property else None
    return public if code and code.co_names == (name,) and code.co_code == _getter.__code__.co_code else name


def _getter(self: Any) -> Any:
    return self._value


def _attributes(value: object) -> Iterator[tuple[str, object]]:
    with contextlib.suppress(AttributeError, TypeError):
        yield from list(object.__getattribute__(value, "__dict__").items())
    for owner in type(value).__mro__:
        for name, slot in vars(owner).items() if "__slots__" in vars(owner) else ():
            if type(slot) is MemberDescriptorType:
                with contextlib.suppress(AttributeError):
                    yield name, slot.__get__(value)


def changes(before: Facts, after: Facts) -> Facts:
    gone = dict.fromkeys((path for path in before if path not in after and len(after) < MAX_FACTS), "<gone>")
    found = {path: text for path, text in after.items() if before.get(path) != text} | gone
    # A container that has outgrown its literal is still there, and of the same type. Its items say what has changed.
    for path in gone:
        if after.get(kind := f"type({path}).__name__") == OPENED_BY.get(before[path][0], ""):
            for name in (path, kind, f"len({path})"):
                found.pop(name, None)
    return found
