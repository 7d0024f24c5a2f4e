"""Which members of a group each test reaches. A group counts only for the members that their tests still reach."""

from __future__ import annotations

from collections import defaultdict

from mutbox_shim.credit import Credit
from mutbox_shim.server import Server


class Reach(Credit):
    def __init__(self, server: Server) -> None:
        super().__init__(server)
        self._members: dict[int, list[str]] = defaultdict(list)
        for member, hits in enumerate(server.request.watched_hits()):
            for hit in hits:
                self._members[hit].append(str(member))
        self._tracer.take()

    def report(self, test: str) -> None:
        hits = set().union(*self._take())
        if members := {member for hit in hits & self._members.keys() for member in self._members[hit]}:
            self._server.channel.line(f"reach {test} {' '.join(members)}")
