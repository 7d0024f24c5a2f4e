"""Proves that a loop never ends, which saves waiting until its time is up.

A loop that touches nothing but plain values, and comes back to its head with the same ones, will do so for ever.
Counting its turns would be no proof: a long loop may end, and its test pass.
"""

from __future__ import annotations

import ast
import contextlib
import signal
import sys
import threading
import warnings
from collections.abc import Callable, Iterator
from types import FrameType
from typing import Any

from mutbox_shim.loader import Loader

# The CPU time between two looks at what is running, and the lines that one look may follow.
LOOK_EVERY = 0.015
MAX_LINES = 2000
MAX_ITEMS = 200
SCALARS = (int, float, str, bytes, bool, type(None), object)
PURE_BUILTINS = (len, min, max, abs, ord, chr, divmod)
PLAIN_NODES = (
    *(ast.While, ast.If, ast.Assign, ast.AugAssign, ast.NamedExpr, ast.Expr, ast.Break, ast.Continue, ast.Pass),
    *(ast.Compare, ast.BinOp, ast.BoolOp, ast.UnaryOp, ast.IfExp, ast.Constant, ast.Tuple, ast.Slice, ast.JoinedStr),
    *(ast.FormattedValue, ast.cmpop, ast.operator, ast.boolop, ast.unaryop, ast.expr_context),
)


class NotPlainError(Exception):
    """The loop may depend on more than the values of its names."""


class PlainLoop:
    def __init__(self, loop: ast.While) -> None:
        self.lines = range(loop.lineno, (loop.end_lineno or loop.lineno) + 1)
        # The names that it reads, those whose methods it calls, and the lists that it only appends to.
        self._read: set[str] = set()
        self._texts: set[str] = set()
        self._sinks: set[str] = set()
        self._written: set[str] = set()
        self._visit(loop)
        # A visit to the first line must mean that a turn begins.
        one_line = loop.test.end_lineno == loop.lineno < loop.body[0].lineno
        # Inside a class, Python stores a private name under another.
        private = any(name.startswith("__") for name in self._read | self._sinks)
        if private or not one_line or self._sinks & (self._read | self._written):
            raise NotPlainError

    def _visit(self, node: ast.AST) -> None:
        match node:
            case ast.Return() | ast.Raise():
                return  # a loop that repeats has not got here
            case ast.Name(id=name, ctx=context):
                (self._read if isinstance(context, ast.Load) else self._written).add(name)
                return
            case ast.Expr(value=ast.Call(func=ast.Attribute(value=ast.Name(id=name), attr="append"), args=inner)):
                self._sinks.add(name)
            case ast.Call(func=ast.Attribute(value=ast.Name(id=name)), args=inner, keywords=[]):
                self._read.add(name)
                self._texts.add(name)
            case ast.Call(func=ast.Name() as function, args=arguments, keywords=[]):
                inner = [function, *arguments]
            case ast.Subscript(value=value, slice=index, ctx=ast.Load()):
                inner = [value, index]
            case ast.AugAssign(target=ast.Name(id=name), value=value):
                self._read.add(name)
                self._written.add(name)
                inner = [value]
            case _ if isinstance(node, PLAIN_NODES):
                for child in ast.iter_child_nodes(node):
                    self._visit(child)
                return
            case _:
                raise NotPlainError
        for child in inner:
            self._visit(child)

    def state(self, frame: FrameType) -> object:
        scopes = (frame.f_locals, frame.f_globals, frame.f_builtins)
        values = {name: next((s[name] for s in scopes if name in s), None) for name in self._read | self._sinks}
        sinks = [values.pop(name) for name in self._sinks]
        texts = all(type(values[name]) in (str, bytes) for name in self._texts)
        if not texts or any(type(sink) is not list for sink in sinks):
            raise NotPlainError
        return tuple(_frozen(values[name], sinks) for name in sorted(values))


def _frozen(value: Any, sinks: list[Any], depth: int = 0) -> object:
    kind = type(value)
    if kind in SCALARS or any(value is function for function in PURE_BUILTINS):
        return kind, value
    if kind not in (tuple, list) or len(value) > MAX_ITEMS or depth > 1 or any(value is sink for sink in sinks):
        raise NotPlainError
    return kind, tuple(_frozen(item, sinks, depth + 1) for item in value)


def plain_loops(source: bytes) -> Iterator[PlainLoop]:
    """Inner loops come before those around them."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        module = ast.parse(source)
    for node in reversed(list(ast.walk(module))):
        if isinstance(node, ast.While):
            try:
                yield PlainLoop(node)
            except NotPlainError:
                continue


def _handles_signals() -> bool:
    handlers = (signal.getsignal(number) for number in signal.valid_signals() - {signal.SIGVTALRM})
    return any(callable(handler) and handler is not signal.default_int_handler for handler in handlers)


class LoopWatch:
    """Looks now and then whether the mutated file is in a plain loop, and follows that for a while."""

    def __init__(self, loader: Loader, proven: Callable[[int], None]) -> None:
        self._loader, self._proven = loader, proven
        self._loops: dict[bytes, list[PlainLoop]] = {}
        self._started = False

    def start(self) -> None:
        mutant = self._loader.mutant
        if not self._started and mutant and b"while " in mutant.source:
            self._started = True
            signal.signal(signal.SIGVTALRM, self._look)
            signal.setitimer(signal.ITIMER_VIRTUAL, LOOK_EVERY, LOOK_EVERY)

    def stop(self) -> None:
        """As Python exits it drops its handlers, and the timer's signal would then end the process."""
        if self._started:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)

    def _look(self, _signal: int, frame: FrameType | None) -> None:
        mutant = self._loader.mutant
        if not (mutant and frame and self._loader.catalog.index_of(frame.f_code.co_filename) == mutant.file):
            return
        # Lines that a mutant adds move only its own function. Another thread or a signal could end the loop.
        if mutant.added_lines or threading.active_count() > 1 or _handles_signals() or sys.gettrace():
            return
        if mutant.source not in self._loops:
            with contextlib.suppress(RecursionError):
                self._loops[mutant.source] = list(plain_loops(mutant.source))
        if loops := [loop for loop in self._loops.get(mutant.source, ()) if frame.f_lineno in loop.lines]:
            self._follow(frame, loops)

    def _follow(self, frame: FrameType, loops: list[PlainLoop]) -> None:
        seen: dict[PlainLoop, set[object]] = {loop: set() for loop in loops}
        lines = iter(range(MAX_LINES))

        def on_event(at: FrameType, event: str, _argument: object) -> Any:
            # A state counts only while the loop has not been left.
            for loop in [loop for loop in seen if event != "line" or at.f_lineno not in loop.lines]:
                del seen[loop]
            for loop, states in list(seen.items()):
                if at.f_lineno == loop.lines[0]:
                    try:
                        state = loop.state(at)
                    except NotPlainError:
                        del seen[loop]
                        continue
                    if state in states:
                        self._proven(at.f_lineno)
                    states.add(state)
            if seen and next(lines, None) is not None:
                return on_event
            sys.settrace(None)
            return None

        sys.settrace(lambda *_: None)
        frame.f_trace = on_event
