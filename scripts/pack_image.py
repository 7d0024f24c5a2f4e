#!/usr/bin/env python3
"""Write an image of this machine's programs to standard output, for a cluster that has no registry.

pack_image.py python [NAME]    the interpreter that runs this script, its packages and a few shell tools, but no tar
pack_image.py no-shell [NAME]  the same without the tools
pack_image.py busybox [NAME]   Debian's static BusyBox, which by default only waits

NAME is mutbox.test/KIND:1 by default.
"""

from __future__ import annotations

import glob
import hashlib
import io
import json
import os
import platform
import re
import shutil
import subprocess
import sys
import sysconfig
import tarfile

# A pod needs the first five to receive the supervisor. The tests' own scripts use the rest.
LOADER_TOOLS = ["sh", "cat", "chmod", "sleep", "uname"]
OTHER_TOOLS = ["find", "grep", "head", "ls", "mkdir", "mv", "rm", "sort", "touch", "true", "xargs"]
UNNEEDED = re.compile(
    r"/(test|site-packages|config-[^/]*|idlelib|ensurepip|tkinter|lib2to3|pip|django|pytest_django[^/]*|psycopg[^/]*)$"
    r"|\.opt-\d\.pyc$"
)


def add_link(layer: tarfile.TarFile, name: str, target: str) -> None:
    link = tarfile.TarInfo(name)
    link.type, link.linkname = tarfile.SYMTYPE, target
    layer.addfile(link)


def add_bytes(archive: tarfile.TarFile, name: str, content: bytes) -> None:
    entry = tarfile.TarInfo(name)
    entry.size = len(content)
    archive.addfile(entry, io.BytesIO(content))


def needed(entry: tarfile.TarInfo) -> tarfile.TarInfo | None:
    entry.mode |= 0o555 if entry.isdir() else 0o444
    return None if UNNEEDED.search(entry.name) else entry


def add_python(layer: tarfile.TarFile, tools: list[str]) -> dict[str, list[str]]:
    """Add the interpreter at its own path, and return the image's settings."""
    python, library = os.path.realpath(sys.executable), sysconfig.get_path("stdlib")
    programs = {f"/bin/{name}": shutil.which(name) or name for name in tools} | {python: python}
    modules = glob.glob(f"{library}/lib-dynload/*.so")
    linked = subprocess.run(["ldd", *programs.values(), *modules], capture_output=True, text=True, check=False).stdout
    libraries = {os.path.normpath(name): name for name in re.findall(r"(/\S+) \(0x", linked)}
    for place, name in (programs | libraries).items():
        layer.add(name, place)
    layer.add(library, filter=needed)
    layer.add(sysconfig.get_path("purelib"), "opt/site", filter=needed)
    for name in ("python", "python3"):
        add_link(layer, f"opt/bin/{name}", python)
    return {"Env": ["PATH=/opt/bin:/bin", "PYTHONPATH=/opt/site"], "Entrypoint": ["/missing"]}


def add_busybox(layer: tarfile.TarFile) -> dict[str, list[str]]:
    layer.add("/bin/busybox")
    for name in LOADER_TOOLS:
        add_link(layer, f"bin/{name}", "busybox")
    return {"Env": ["PATH=/bin"], "Entrypoint": ["sleep", "inf"]}


def main() -> int:
    kind, *name = sys.argv[1:] or [""]
    if kind not in ("python", "no-shell", "busybox"):
        print(__doc__, file=sys.stderr)
        return 2
    files = io.BytesIO()
    with tarfile.open(fileobj=files, mode="w", dereference=True) as layer:
        tools = LOADER_TOOLS + OTHER_TOOLS if kind == "python" else []
        settings = add_busybox(layer) if kind == "busybox" else add_python(layer, tools)
    config = {
        "os": "linux",
        "architecture": "arm64" if platform.machine() == "aarch64" else "amd64",
        "config": settings,
        "rootfs": {"type": "layers", "diff_ids": ["sha256:" + hashlib.sha256(files.getbuffer()).hexdigest()]},
    }
    manifest = [{"Config": "config.json", "Layers": ["layer.tar"], "RepoTags": name or [f"mutbox.test/{kind}:1"]}]
    with tarfile.open(fileobj=sys.stdout.buffer, mode="w|") as image:
        add_bytes(image, "manifest.json", json.dumps(manifest).encode())
        add_bytes(image, "config.json", json.dumps(config).encode())
        add_bytes(image, "layer.tar", files.getvalue())
    return 0


if __name__ == "__main__":
    sys.exit(main())
