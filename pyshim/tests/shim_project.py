"""A sample project with its overlay, and the host's side of the protocol."""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import textwrap
from contextlib import contextmanager
from pathlib import Path

from mutbox_shim import channel

SHIM = Path(__file__).parent.parent
# The shim expects its socket and its shared memory at fixed descriptors.
LAUNCH = 'exec "$0" "$@" 3<&0 4<>"$REPORT" </dev/null'
LAUNCH_PLAIN = 'exec "$0" "$@" 4<>"$REPORT"'


class Project:
    """Files whose names start with "lib" are in scope."""

    def __init__(self, folder, files, unittest=None):
        """unittest holds the arguments to Python that start the tests, if pytest is not to."""
        self._unittest = unittest
        self.root, self.tools = folder.resolve() / "project", folder.resolve() / "tools"
        self.scope = [name for name in files if name.startswith("lib")]
        for name, text in {"pytest.ini": "[pytest]", **files}.items():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_bytes(textwrap.dedent(text).removeprefix("\n").encode())
        for part in ("mutants", "switch", "python", "home", "tmp"):
            (self.tools / part).mkdir(parents=True)
        shutil.copy(SHIM / "sitecustomize.py", self.tools / "switch")
        (self.tools / "python/mutbox_shim").symlink_to(SHIM / "mutbox_shim")
        (self.tools / "files").write_text("".join(f"{name}\0" for name in self.scope))
        self._mutants = []

    def mutate(self, old, new, file=0):
        """Returns the ID of a new mutant."""
        source, mutant = (self.root / self.scope[file]).read_bytes(), f"aa{len(self._mutants)}"
        assert source.count(old.encode()) == 1
        start = source.index(old.encode())
        self._mutants.append(f"{mutant}\t{file}\t{start}\t{start + len(old.encode())}\t{new.encode().hex()}\n")
        (self.tools / "mutants/aa").write_text("\n" + "".join(self._mutants))
        return mutant

    def line(self, text):
        """The number of the first line in the first file that holds the text."""
        lines = (self.root / self.scope[0]).read_text().splitlines()
        return next(number for number, line in enumerate(lines, 1) if text in line)

    def environment(self, **more):
        path = f"{self.tools}/switch:{self.tools}/python"
        own = {"PYTHONPATH": path, "MUTBOX_ROOT": str(self.root), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
        own["MUTBOX_SOURCES"] = str(self.root)
        folders = {"HOME": str(self.tools / "home"), "TMPDIR": str(self.tools / "tmp")}
        return {"PATH": os.environ["PATH"], **folders, **own, **more}

    @contextmanager
    def _start(self, launch, plugin, stdin, **variables):
        with tempfile.NamedTemporaryFile(buffering=0) as memory:
            memory.truncate(1 << 20)
            arguments = self._unittest or ["-m", "pytest", "-p", plugin, "-p", "no:cacheprovider"]
            command = ["sh", "-c", launch, sys.executable, *arguments]
            variables |= {"MUTBOX_UNITTEST": "1"} if self._unittest else {}
            environment = self.environment(REPORT=memory.name, **variables)
            with subprocess.Popen(command, cwd=self.root, env=environment, stdin=stdin) as process:
                yield process, memory.fileno()

    def run_plain(self, **request):
        with self._start(LAUNCH_PLAIN, "mutbox_shim.for_pytest.plain", subprocess.PIPE) as (process, memory):
            process.communicate(json.dumps(request).encode())
            return Report(memory)

    @contextmanager
    def serve(self, role, **more):
        """Yields a function that sends a request to a server."""
        ours, theirs = socket.socketpair()
        variables = {"MUTBOX_SERVE": role, "MUTBOX_TRACE_FILE": str(self.tools / "trace"), **more}
        with self._start(LAUNCH, "mutbox_shim.for_pytest.switched", theirs, **variables) as (_, memory), ours:
            theirs.close()
            with ours.makefile("rb") as answers:
                assert answers.readline() == b"ready\n"

                def ask(**request):
                    os.pwrite(memory, bytes(channel.REPORT_AT), 0)
                    ours.sendall(json.dumps(request).encode() + b"\n")
                    assert answers.readline().startswith(b"pid")
                    status = int(answers.readline().removeprefix(b"status "))
                    return Report(memory, status)

                yield ask


class Report:
    def __init__(self, memory, status=0):
        self.status = status
        (length,) = channel.LENGTH.unpack(os.pread(memory, channel.LENGTH.size, channel.LENGTH_AT))
        self.all_lines = [
            line.split(" ", 1) for line in os.pread(memory, length, channel.REPORT_AT).decode().splitlines()
        ]
        self.outcomes = dict(rest.split()[:2] for rest in self.lines("end"))
        self.steps = [[]]
        for kind, *rest in self.all_lines:
            if kind == "step":
                self.steps.append([])
            elif kind == "end":
                self.steps[-1].append(rest[0].split()[1])
        self.ids = {re.split(r"::|\.(?=test_\w+$)", test["name"])[-1]: test["id"] for test in self.events("test")}

    def lines(self, kind):
        return [rest[0] for found, *rest in self.all_lines if found == kind]

    def events(self, kind):
        return list(map(json.loads, self.lines(kind)))
