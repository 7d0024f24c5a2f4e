"""Which lines in scope run, in this process, its threads and its children."""

from __future__ import annotations

import os
import sys

from mutbox_shim import audit, exposure
from mutbox_shim.loader import Loader, walk

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType, FrameType
    from typing import Any

# A hit is one number: the file's index above these bits, and the line in them. internal/lang/shim reads them.
LINE_BITS = 24
# Three hits are no lines, but ways in which the tests would miss the switch.
RUN_PAST_THE_HOOK = 0
READ_AS_TEXT = (1 << LINE_BITS) - 1
SWITCH_LOST = -1
# With this bit, a hit says that the defaults of the function that starts at the line were looked at.
DEFAULTS_READ = 1 << (LINE_BITS - 1)
# With this one, it says that the line ran inside a lambda, and not only to define it.
IN_LAMBDA = 1 << (LINE_BITS - 2)

MONITORING_TOOL = 4


class Tracer:
    """The test process keeps its hits in memory. Its children append theirs to a file at once, as they may die."""

    def __init__(self, loader: Loader, path: str, *, in_child: bool, only: set[int] | None = None) -> None:
        """Given only, it follows just the functions that hold those hits, and the others run at full speed."""
        self._loader, self._path, self._in_child, self._only = loader, path, in_child, only
        self._hits: set[int] = set()
        self._bases: dict[str, int] = {}
        self._unfollowed: set[int] = set()
        # The code in which a line has been hit, and so reports no more. Hashing code is slow, so the keys are IDs.
        self._silenced: dict[int, CodeType] = {}
        self._monitoring: Any = getattr(sys, "monitoring", None)
        self._open, self._write, self._close = os.open, os.write, os.close
        self._pread, self._fstat = os.pread, os.fstat
        self._read_up_to = 0
        self._active = True
        # If set before the start, calls counts those of the functions in scope.
        self.counting, self.calls = False, 0
        self._opened: set[str] = set()
        if not in_child:
            self._children = os.open(path, os.O_RDWR | os.O_CREAT | os.O_TRUNC, 0o600)

    def start(self) -> None:
        if self._monitoring:
            self._monitoring.use_tool_id(MONITORING_TOOL, "mutbox")
            self._monitoring.register_callback(MONITORING_TOOL, self._monitoring.events.LINE, self._on_line)
            self._monitoring.register_callback(MONITORING_TOOL, self._monitoring.events.PY_START, self._on_start)
        else:
            self._set_trace()
        for file, modules in self._loader.loaded.items():
            for module in modules:
                self._follow(module, file)
        # Python compiles the script that it is started with by itself.
        main = vars(sys.modules["__main__"])
        if not main.get("__spec__") and (script := self._loader.catalog.index_of(main.get("__file__", ""))) is not None:
            self._hit(script << LINE_BITS | RUN_PAST_THE_HOOK)
        audit.listen(AUDITED, self._audit)
        self._audit_spawning()
        os.register_at_fork(after_in_child=self._become_child)

    def take(self) -> set[int]:
        """The hits since the last call."""
        hits, self._hits = self._hits, set()
        if self._fstat(self._children).st_size > self._read_up_to:
            size = self._fstat(self._children).st_size - self._read_up_to
            written = self._pread(self._children, size, self._read_up_to).rpartition(b"\n")[0]
            self._read_up_to += len(written)
            hits.update(map(int, written.split()))
        # The next reader must open the file again, to be seen.
        while self._opened and "linecache" in sys.modules:
            sys.modules["linecache"].cache.pop(self._opened.pop(), None)
        if self._monitoring:
            # restart_events would do the same, but would also make Python go over all other code that runs next.
            while self._silenced:
                _, code = self._silenced.popitem()
                self._monitoring.set_local_events(MONITORING_TOOL, code, 0)
                self._listen(code)
        elif sys.gettrace() != self._on_call:
            hits.add(SWITCH_LOST)  # a test put its own tracer in our place, so lines went unseen
            self._set_trace()
        return hits

    def stop_auditing(self) -> None:
        self._active = False

    def _audit_spawning(self) -> None:
        """multiprocessing starts its interpreters with no audit event."""
        import _posixsubprocess

        fork_exec: Any = _posixsubprocess.fork_exec

        def audited(*arguments: Any) -> Any:
            if sys._getframe(1).f_globals.get("__name__") == "multiprocessing.util":
                self._audit("os.system", arguments)
            return fork_exec(*arguments)

        _posixsubprocess.fork_exec = audited

    def _set_trace(self) -> None:
        import threading

        threading.settrace(self._on_call)
        sys.settrace(self._on_call)

    def _become_child(self) -> None:
        self._in_child = True

    def _hit(self, hit: int) -> None:
        if hit in self._hits:
            return
        self._hits.add(hit)
        if self._in_child:
            try:
                file = self._open(self._path, os.O_WRONLY | os.O_APPEND)
            except OSError:
                return
            self._write(file, b"%d\n" % hit)
            self._close(file)

    def _follow(self, module: CodeType, file: int) -> None:
        base = self._bases[module.co_filename] = file << LINE_BITS
        for code in walk(module):
            hits = (hit for _, _, line in code.co_lines() for hit in _hits_of(code, base + (line or 0)))
            if self._only is not None and self._only.isdisjoint(hits):
                self._unfollowed.add(id(code))
            elif self._monitoring:
                self._listen(code)

    def _listen(self, code: CodeType) -> None:
        events = self._monitoring.events
        starts = self.counting or code.co_name == "<lambda>"
        self._monitoring.set_local_events(MONITORING_TOOL, code, events.LINE | starts * events.PY_START)

    def _on_start(self, code: CodeType, _offset: int) -> object:
        if code.co_name == "<lambda>":
            self._on_line(code, code.co_firstlineno)  # Python 3.13 reports no line for a lambda that has only one
        self.calls += 1
        return None if self.counting else self._monitoring.DISABLE

    def _on_line(self, code: CodeType, line: int) -> object:
        self._silenced[id(code)] = code
        if line:
            self._hit_line(code, line)
        return self._monitoring.DISABLE

    def _hit_line(self, code: CodeType, line: int) -> None:
        for hit in _hits_of(code, self._bases[code.co_filename] + line):
            self._hit(hit)

    def _on_call(self, frame: FrameType, _event: str, _argument: object) -> Any:
        code = frame.f_code
        if code.co_filename not in self._bases or id(code) in self._unfollowed:
            return None
        self.calls += 1
        return self._on_lambda_event if code.co_name == "<lambda>" else self._on_event

    def _on_event(self, frame: FrameType, event: str, _argument: object) -> Any:
        """Runs for every line each time, so it leaves out what only lambdas need."""
        if event == "line" and frame.f_lineno:
            self._hit(self._bases[frame.f_code.co_filename] + frame.f_lineno)
        return self._on_event

    def _on_lambda_event(self, frame: FrameType, event: str, _argument: object) -> Any:
        if event == "line" and frame.f_lineno:
            self._hit_line(frame.f_code, frame.f_lineno)
        return self._on_lambda_event

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if not self._active:
            return
        catalog = self._loader.catalog
        if event in ("object.__getattr__", "object.__setattr__"):
            if arguments[1] in ("__defaults__", "__kwdefaults__") and type(arguments[0]) is type(walk):
                code = arguments[0].__code__
                if code.co_filename in self._bases:
                    self._hit(self._bases[code.co_filename] | DEFAULTS_READ | code.co_firstlineno)
        elif event == "exec":
            file = catalog.index_of(getattr(arguments[0], "co_filename", ""))
            if file is not None:
                if not any(arguments[0] is module for module in self._loader.loaded.get(file, ())):
                    self._hit(file << LINE_BITS | RUN_PAST_THE_HOOK)
                self._follow(arguments[0], file)
        elif event == "open":
            if isinstance(arguments[0], (str, bytes, os.PathLike)):
                path = os.fsdecode(arguments[0])
                file = catalog.index_of(path)
                if file is not None:
                    self._opened.add(path)
                    if exposure.reads_as_text(audit.source_of_event()):
                        self._hit(file << LINE_BITS | READ_AS_TEXT)
        elif exposure.loses_switch(event, arguments, catalog):
            self._hit(SWITCH_LOST)


def _hits_of(code: CodeType, line_hit: int) -> tuple[int, ...]:
    return (line_hit, line_hit | IN_LAMBDA) if code.co_name == "<lambda>" else (line_hit,)


AUDITED = frozenset({"exec", "open", "object.__getattr__", "object.__setattr__", *exposure.SPAWNS})
