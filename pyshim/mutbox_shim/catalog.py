"""The files in scope and their mutants, as the overlay lists them."""

from __future__ import annotations

import os

SHARD_DIGITS = 2


class Mutant:
    def __init__(self, file: int, original: bytes, start: int, end: int, replacement: bytes) -> None:
        self.file, self.original = file, original
        self.source = original[:start] + replacement + original[end:]
        self.added_lines = replacement.count(b"\n") - original.count(b"\n", start, end)


class Catalog:
    def __init__(self, root: str, tools: str) -> None:
        self.root = os.path.realpath(root)
        self.tools = tools
        self.names = [os.fsdecode(name) for name in _read(f"{tools}/files").split(b"\0") if name]
        self.paths = [os.path.join(self.root, name) for name in self.names]
        self._by_path = {path: index for index, path in enumerate(self.paths)}
        self._base_names = {os.path.basename(name) for name in self.names}

    def index_of(self, path: str) -> int | None:
        """The number of the file in scope that path leads to."""
        index = self._by_path.get(path)
        if index is None and path.rpartition("/")[2] in self._base_names:
            return self._by_path.get(os.path.realpath(path))
        return index

    def source(self, file: int) -> bytes:
        return _read(self.paths[file])

    def mutant(self, mutant_id: str) -> Mutant:
        shard = _read(f"{self.tools}/mutants/{mutant_id[:SHARD_DIGITS]}")
        at = shard.index(b"\n" + mutant_id.encode() + b"\t") + 1
        _, file, start, end, replacement = shard[at : shard.index(b"\n", at)].split(b"\t")
        return Mutant(int(file), self.source(int(file)), int(start), int(end), bytes.fromhex(replacement.decode()))


def _read(path: str) -> bytes:
    with open(path, "rb", buffering=0) as file:
        return file.readall()
