"""Makes the archives and wheels for Linux and macOS, with their checksums, on either system."""

import argparse
import hashlib
import os
import re
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

# Each platform has Zig's name for its C target, and its wheel's tag.
PLATFORMS = {
    "linux-amd64": ("x86_64-linux-gnu.2.17", "manylinux2014_x86_64"),
    "linux-arm64": ("aarch64-linux-gnu.2.17", "manylinux2014_aarch64"),
    "darwin-amd64": ("x86_64-macos.12.0", "macosx_12_0_x86_64"),
    "darwin-arm64": ("aarch64-macos.12.0", "macosx_12_0_arm64"),
}

IMPORTED = re.compile(r'^//go:cgo_import_dynamic \S+ (\w+) "(.*/(\w+\.framework|libresolv)\b.*)"', re.M)
IMPORTERS = ("src/crypto/x509/internal/macos/*.go", "src/internal/syscall/unix/net_darwin.go")


def write_library_stubs(folder: Path) -> None:
    """Tells the linker what Go takes from the libraries of Apple's that Zig lacks, so that no SDK is needed."""
    goroot = Path(subprocess.check_output(["go", "env", "GOROOT"], cwd=ROOT, text=True).strip())
    symbols: dict[tuple[str, str], list[str]] = {}
    for source in sorted(found for pattern in IMPORTERS for found in goroot.glob(pattern)):
        for symbol, path, library in IMPORTED.findall(source.read_text()):
            symbols.setdefault((library, path), []).append(f"_{symbol}")
    template = (ROOT / "scripts/library.tbd").read_text()
    for (library, path), names in symbols.items():
        home = folder / library if library.endswith(".framework") else folder
        home.mkdir(exist_ok=True)
        (home / library).with_suffix(".tbd").write_text(template.format(path=path, symbols=", ".join(names)))


def build(platform: str, program: Path) -> None:
    goos, goarch = platform.split("-")
    compiler = f"'{sys.executable}' -m ziglang cc -target {PLATFORMS[platform][0]}"
    env = {**os.environ, "GOOS": goos, "GOARCH": goarch, "CC": compiler}
    if goos == "darwin":
        write_library_stubs(program.parent)
        env["LINK_FLAGS"] = f"-F{program.parent} -L{program.parent}"
    subprocess.run([ROOT / "scripts/build", program], env=env, check=True)


def anonymous(member: tarfile.TarInfo) -> tarfile.TarInfo:
    member.uid, member.gid, member.uname, member.gname = 0, 0, "", ""
    return member


def pack(platform: str, program: Path, folder: Path) -> None:
    version = subprocess.check_output([sys.executable, "-m", "hatchling", "version"], cwd=ROOT, text=True).strip()
    with tarfile.open(folder / f"mutbox-{version}-{platform}.tar.gz", "w:gz") as archive:
        for path in (program, ROOT / "LICENSE", ROOT / "README.md"):
            archive.add(path, path.name, filter=anonymous)
    env = {**os.environ, "WHEEL_PROGRAM": str(program), "WHEEL_PLATFORM": PLATFORMS[platform][1]}
    wheel = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", str(folder)]
    subprocess.run(wheel, cwd=ROOT, env=env, check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--platform", action="append", choices=list(PLATFORMS), help="only this one; may be repeated")
    parser.add_argument("--into", type=Path, default=ROOT / "dist")
    args = parser.parse_args()
    folder = args.into.resolve()
    folder.mkdir(parents=True, exist_ok=True)
    for earlier in [*folder.glob("mutbox-*.tar.gz"), *folder.glob("mutbox-*.whl")]:
        earlier.unlink()
    for platform in args.platform or PLATFORMS:
        print(f"building {platform}", file=sys.stderr)
        with tempfile.TemporaryDirectory() as scratch:
            program = Path(scratch, "mutbox")
            build(platform, program)
            pack(platform, program, folder)
    sums = [
        f"{hashlib.sha256(path.read_bytes()).hexdigest()}  {path.name}\n" for path in sorted(folder.glob("mutbox-*"))
    ]
    (folder / "SHA256SUMS").write_text("".join(sums))


if __name__ == "__main__":
    main()
