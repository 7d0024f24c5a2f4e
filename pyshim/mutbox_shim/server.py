"""The warm parent: it forks a fresh child for each request, and runs no test itself."""

from __future__ import annotations

import contextlib
import gc
import os
import random
import stat
import sys
import threading

from mutbox_shim.calls import CallLog
from mutbox_shim.catalog import Mutant
from mutbox_shim.channel import Channel
from mutbox_shim.functions import UnswitchableError, graft
from mutbox_shim.loader import Loader
from mutbox_shim.preload import Preload
from mutbox_shim.request import Function, Request, Step
from mutbox_shim.state import StateWatch
from mutbox_shim.tracing import Tracer
from mutbox_shim.trampoline import Trampoline
from mutbox_shim.unforkable import connections, shared_by_forks

SOCKET = 3


class Server:
    """A fresh server forks before any of the project is loaded; a warm one, after collection."""

    def __init__(self, loader: Loader, *, fresh: bool) -> None:
        self.loader, self.fresh = loader, fresh
        self.channel = Channel()
        self.request = Request()
        self.tracer: Tracer | None = None
        self.watch: StateWatch | None = None
        self._trampoline: Trampoline | None = None
        # The last mutant that was turned on, with its ID, and the function around it.
        self._prepared: tuple[str, Mutant] | None = None
        self._function: Function | None = None
        self.forked = False
        self._preload = Preload()
        self._trace_file = os.environ.pop("MUTBOX_TRACE_FILE")
        # A folder that keeps its files from one child to the next.
        self.scratch = os.path.dirname(self._trace_file)
        self.calls = CallLog(loader.catalog.root) if os.environ.pop("MUTBOX_CALLS", None) else None
        self._seeds = SeedWatch()
        self._connections = connections()
        os.set_inheritable(SOCKET, False)
        self.first_variables = dict(os.environ)
        if fresh:
            loader.before_load = self.serve

    def serve(self) -> None:
        """Returns in each child, with its request in force. The parent never returns."""
        # A process that the test command has forked by itself is not the server.
        if self.forked or not self.channel.owned():
            return
        self.forked, self.loader.before_load = True, None
        random_state = self._seeds.stop()
        if self.calls:
            self.calls.serve()
        self._preload.load(self.loader.catalog.root)
        threads = threading.active_count()
        shared = None if self.fresh else shared_by_forks(self._connections)
        if not self.fresh:
            self._trampoline = Trampoline(self.loader)
            self.watch = StateWatch(self.loader.catalog.root)
        line = _fork_per_request(self._preload)

        self.channel.claim()
        self.request = Request.parse(line)
        self.channel.step(self.request.load_budget)
        if self.calls and (self.request.mutant or self.request.rewind or self.request.trace or self.request.watch):
            self.calls.report_to(self.channel, exact=self.request.trace)
        elif self.calls:
            self.calls.stop()
        if random_state:
            random.setstate(random_state)
        try:
            if threads > 1:
                raise UnswitchableError("a thread starts before the tests do, and would not survive a fork")
            if shared:
                raise UnswitchableError(shared)
            self._begin()
        except UnswitchableError as reason:
            self.channel.event("unswitchable", str(reason))
            self.channel.leave(0)

    def _begin(self) -> None:
        request = self.request
        if request.mutant:
            self._prepare({"mutant": request.mutant, "function": request.function, "in_defaults": request.in_defaults})
        elif request.trace or request.watch:
            os.environ["MUTBOX_TRACE"] = self._trace_file
            only = set().union(*request.watched_hits()) if request.watch else None
            self.tracer = Tracer(self.loader, self._trace_file, in_child=False, only=only)
            self.tracer.counting = request.rewind
            self.tracer.start()

    def _prepare(self, step: Step) -> None:
        """Turns a new mutant on."""
        mutant = self.loader.catalog.mutant(step["mutant"])
        function, in_defaults = step.get("function"), step.get("in_defaults", False)
        if self.calls and self._prepared and function != self._function:
            self.calls.recount()
        self._prepared, self._function = None, function
        if self._trampoline:
            self._trampoline.redirect(mutant, function, in_defaults=in_defaults)
        self._prepared = step["mutant"], mutant
        self.loader.graft = (lambda module: graft(module, mutant, function)) if function and not in_defaults else None
        os.environ["MUTBOX_MUTANT"], self.loader.mutant = self._prepared

    def switch_to(self, step: Step) -> None:
        """Leaves the step's mutant on, and no other."""
        wanted, prepared = step.get("mutant"), self._prepared
        if self.loader.mutant and prepared and wanted != prepared[0]:
            if not self._trampoline:
                raise UnswitchableError("it came in with its module, and stays")
            self._trampoline.toggle()
            os.environ["MUTBOX_MUTANT"], self.loader.mutant = "", None
        if wanted and not self.loader.mutant:
            if self._trampoline and prepared and wanted == prepared[0]:
                self._trampoline.toggle()
                os.environ["MUTBOX_MUTANT"], self.loader.mutant = prepared
            else:
                self._prepare(step)


class SeedWatch:
    """Python reseeds `random` in a forked child, which would undo a seed that the project set at import."""

    def __init__(self) -> None:
        self._seed, self._seeded = random.seed, False
        random.seed = self._record

    def _record(self, a: object = None, version: int = 2) -> None:
        self._seeded = a is not None
        self._seed(a, version)  # type: ignore[arg-type]

    def stop(self) -> tuple[object, ...] | None:
        if random.seed == self._record:
            random.seed = self._seed
        return random.getstate() if self._seeded else None


def _fork_per_request(preload: Preload) -> bytes:
    for stream in (sys.stdout, sys.stderr):
        stream.flush()
    files = _open_files()
    requests = open(SOCKET, "rb")  # noqa: SIM115 - each child closes it
    gc.collect()
    # The collector would write to every page that a child shares with its parent.
    gc.freeze()
    os.write(SOCKET, b"ready\n")
    while line := requests.readline():
        preload.catch_up(line)
        child = os.fork()
        if child == 0:
            requests.close()
            os.setsid()
            return line
        os.write(SOCKET, b"pid %d\n" % child)
        status = os.waitpid(child, 0)[1]
        _rewind(files)
        os.write(SOCKET, b"status %d\n" % status)
    os._exit(0)


def _open_files() -> list[tuple[int, int, int | None]]:
    """Each open file's descriptor, its offset, and its size if it has no name by which to put it back."""
    files = []
    for descriptor in map(int, os.listdir("/dev/fd")):
        with contextlib.suppress(OSError):
            status = os.fstat(descriptor)
            if stat.S_ISREG(status.st_mode):
                size = None if status.st_nlink else status.st_size
                files.append((descriptor, os.lseek(descriptor, 0, os.SEEK_CUR), size))
    return files


def _rewind(files: list[tuple[int, int, int | None]]) -> None:
    """Children share these offsets with the parent, and so with each other."""
    for descriptor, offset, size in files:
        os.lseek(descriptor, offset, os.SEEK_SET)
        if size is not None and os.fstat(descriptor).st_size > size:
            os.ftruncate(descriptor, size)
