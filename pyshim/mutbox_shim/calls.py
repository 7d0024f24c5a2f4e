"""Which functions run with a mutant on, imports included. The cache reuses a verdict only if none has changed."""

from __future__ import annotations

import os
import sys

from mutbox_shim import exposure
from mutbox_shim.channel import Channel

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType
    from typing import Any

MONITORING_TOOL = 3
# Stands for code that ran unseen. pyshim/events.go knows it.
UNSEEN = "?"
STARTS_A_PROCESS = frozenset({*exposure.SPAWNS, "os.fork", "os.forkpty"})
LIBRARIES = ("<frozen ", os.path.dirname(os.__file__) + "/", os.path.dirname(__file__) + "/")


class CallLog:
    """Starts in the server. A child reports what it inherits, and then each new name at once, as it may be killed."""

    def __init__(self, root: str) -> None:
        self._root = root
        self._names: set[str] = set()
        self._inherited: frozenset[str] = frozenset()
        self._channel: Channel | None = None
        self._serving = False
        self._monitoring: Any = getattr(sys, "monitoring", None)
        # Without it, this would cost more than the cache saves.
        if self._monitoring is None or self._monitoring.get_tool(MONITORING_TOOL):
            self._monitoring, self._names = None, {UNSEEN}
            return
        self._monitoring.use_tool_id(MONITORING_TOOL, "mutbox calls")
        self._monitoring.register_callback(MONITORING_TOOL, self._monitoring.events.PY_START, self._on_start)
        self._monitoring.set_events(MONITORING_TOOL, self._monitoring.events.PY_START)
        sys.addaudithook(self._audit)

    def serve(self) -> None:
        """From here on, the forks are the server's own."""
        self._serving = True

    def report_to(self, channel: Channel) -> None:
        self._channel, self._serving, self._inherited = channel, False, frozenset(self._names)
        channel.line("calls " + " ".join(self._names))

    def recount(self) -> None:
        """Forgets what this child has called, for a step that starts from a rewound process."""
        if self._channel and self._monitoring:
            self._names = set(self._inherited)
            self._monitoring.restart_events()
            self._channel.line("recount\ncalls " + " ".join(self._names))

    def stop(self) -> None:
        if self._monitoring:
            self._monitoring.set_events(MONITORING_TOOL, 0)

    def _note(self, name: str) -> None:
        if name not in self._names:
            self._names.add(name)
            if self._channel:
                self._channel.line("calls " + name)

    def _on_start(self, code: CodeType, _offset: int) -> object:
        # multiprocessing starts its interpreters with no audit event.
        if code.co_name == "spawnv_passfds":
            self._note(UNSEEN)
        elif not code.co_filename.startswith(LIBRARIES) and not self._is_installed(code.co_filename):
            self._note(getattr(code, "co_qualname", UNSEEN).partition(".<locals>")[0])
        return self._monitoring.DISABLE

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open":
            if not self._serving and self._is_source(arguments[0]) and exposure.reads_as_text(sys._getframe().f_back):
                self._note(UNSEEN)
        elif event in STARTS_A_PROCESS and not self._serving:
            self._note(UNSEEN)

    def _is_source(self, file: object) -> bool:
        if not isinstance(file, (str, bytes, os.PathLike)):
            return False
        name = os.fsdecode(file)
        return name.endswith(".py") and not self._is_installed(name) and os.path.realpath(name).startswith(self._root)

    def _is_installed(self, name: str) -> bool:
        """The project's own folder may have any name. internal/cache/state.go digests such files whole."""
        rest = name[len(self._root) :] if name.startswith(self._root + "/") else name
        return "/site-packages/" in rest or "/dist-packages/" in rest
