"""Which of the project's functions run, and in which test. The cache keeps a verdict only while they stay the same."""

from __future__ import annotations

import os
import sys

from mutbox_shim import audit, exposure
from mutbox_shim.channel import Channel
from mutbox_shim.loader import walk

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType
    from typing import Any

MONITORING_TOOL = 3
# Stands for code that ran unseen. It is model.UnseenCall on the host.
UNSEEN = "?"
STARTS_A_PROCESS = frozenset({*exposure.SPAWNS, "os.fork", "os.forkpty"})
# multiprocessing starts its interpreters in this function, with no audit event.
SPAWNING_FILE, SPAWNING_FUNCTION = "/multiprocessing/util.py", "spawnv_passfds"
LIBRARIES = ("<", os.path.dirname(os.__file__) + "/", os.path.dirname(__file__) + "/")
# A function that one process calls more often than this counts for all tests, and then runs at full speed.
MAX_FOLLOWED_CALLS = 2000


class CallLog:
    """Starts in the server. A child reports what it inherits, and then each new name at once, as it may be killed."""

    def __init__(self, root: str) -> None:
        self._root = root
        # What may matter to every test, and the part of that which the server ran.
        self._shared: set[str] = set()
        self._inherited: frozenset[str] = frozenset()
        # How many more calls of each function are followed, and what the running test has called.
        self._left: dict[str, int] = {}
        self._in_test: set[str] | None = None
        # The code that reports no more calls, by its ID.
        self._silenced: dict[int, CodeType] = {}
        self._channel: Channel | None = None
        self._serving = self._exact = False
        self._monitoring: Any = getattr(sys, "monitoring", None)
        # Without it, this would cost more than the cache saves.
        if self._monitoring is None or self._monitoring.get_tool(MONITORING_TOOL):
            self._monitoring, self._shared = None, {UNSEEN}
            return
        self._monitoring.use_tool_id(MONITORING_TOOL, "mutbox calls")
        self._monitoring.register_callback(MONITORING_TOOL, self._monitoring.events.PY_START, self._on_start)
        audit.listen(AUDITED, self._audit)

    def serve(self) -> None:
        """From here on, the forks are the server's own."""
        self._serving = True

    def report_to(self, channel: Channel, *, exact: bool) -> None:
        """If exact, even a function that is called very often counts only for the tests that call it."""
        self._channel, self._serving, self._exact, self._inherited = channel, False, exact, frozenset(self._shared)
        self._silenced = {}
        self._report("shared", *self._shared)

    def recount(self) -> None:
        """Forgets what this child has called, for a step that starts from a rewound process."""
        if self._channel and self._monitoring:
            self._listen_again()
            self._shared, self._left = set(self._inherited), {}
            self._channel.line("recount")
            self._report("shared", *self._shared)

    def stop(self) -> None:
        """For a child whose calls are of no interest."""
        if self._monitoring:
            disable = self._monitoring.DISABLE
            self._monitoring.register_callback(MONITORING_TOOL, self._monitoring.events.PY_START, lambda *_: disable)
        self._monitoring = None

    def start_test(self) -> None:
        if self._monitoring:
            self._in_test = set()
            if self._exact:
                self._listen_again()

    def _listen_again(self) -> None:
        """restart_events would do the same, but would also make Python go over all other code that runs next."""
        while self._silenced:
            _, code = self._silenced.popitem()
            for events in (0, self._monitoring.events.PY_START):
                self._monitoring.set_local_events(MONITORING_TOOL, code, events)

    def end_test(self, test: str) -> None:
        called, self._in_test = self._in_test, None
        self._report("ran", test, *(called or ()))

    def _report(self, kind: str, *names: str) -> None:
        if self._channel:
            self._channel.line(kind + " " + "\t".join(names))

    def _on_start(self, code: CodeType, _offset: int) -> object:
        name = code.co_qualname  # type: ignore[attr-defined, unused-ignore]
        # This runs at every call, so the usual case comes first.
        if (left := self._left.get(name)) and self._in_test is not None:
            self._left[name] = left - 1
            self._in_test.add(name)
            return None
        if self._note(UNSEEN if name == SPAWNING_FUNCTION else name):
            return None
        self._silenced[id(code)] = code
        return self._monitoring.DISABLE

    def _note(self, name: str) -> bool:
        """Returns whether to go on following it."""
        if name in self._shared:
            return False
        if self._in_test is None or self._left.get(name) == 0:
            self._shared.add(name)
            self._left.pop(name, None)
            self._report("shared", name)
            return False
        self._in_test.add(name)
        if not self._exact and name not in self._left:
            self._left[name] = MAX_FOLLOWED_CALLS
            self._report("calls", name)
        return not self._exact

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if not self._monitoring:
            return
        if event == "exec":
            self._follow(arguments[0])
        elif not self._serving and (
            event != "open" or (self._is_source(arguments[0]) and exposure.reads_as_text(audit.source_of_event()))
        ):
            self._note(UNSEEN)

    def _follow(self, module: Any) -> None:
        """Libraries get no events at all, and so lose no speed."""
        file: str = getattr(module, "co_filename", "<")
        if file.endswith(SPAWNING_FILE):
            followed = [code for code in walk(module) if code.co_name == SPAWNING_FUNCTION]
        elif file.startswith(LIBRARIES) or self._is_installed(file):
            return
        else:
            followed = list(walk(module))[1:]
            self._note(file.removeprefix(self._root + "/").encode(errors="replace").decode().replace("\n", " "))
        for code in followed:
            self._monitoring.set_local_events(MONITORING_TOOL, code, self._monitoring.events.PY_START)

    def _is_source(self, file: object) -> bool:
        if not isinstance(file, (str, bytes, os.PathLike)):
            return False
        name = os.fsdecode(file)
        return name.endswith(".py") and not self._is_installed(name) and os.path.realpath(name).startswith(self._root)

    def _is_installed(self, name: str) -> bool:
        """The project's own folder may have any name. The host does not split such files into units."""
        rest = name[len(self._root) :] if name.startswith(self._root + "/") else name
        return "/site-packages/" in "/" + rest or "/dist-packages/" in "/" + rest


AUDITED = frozenset({"exec", "open", *STARTS_A_PROCESS})
