#!/usr/bin/env python3
"""Try mutbox on real projects, as a new user would, and print one row for each.

    trial.py                     every project of trial.ini, which it installs from the registries
    trial.py minimist toolz      some of them
    trial.py ./FOLDER            any folder whose dependencies are installed

A trial runs the owner's test command, then mutbox with no config on a seeded sample of the mutants,
and then oracle.py on that sample. The owner's command and the oracle run on this machine with no
network and no other sandbox, which needs Linux: use it on code that you trust.
"""

from __future__ import annotations

import argparse
import configparser
import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from dataclasses import astuple, dataclass, replace
from pathlib import Path
from typing import Any

from cases import program
from oracle import Oracle, judged, mutants_in

SCRIPTS = Path(__file__).resolve().parent
STEP_LIMIT_S = 900


@dataclass(frozen=True)
class Commands:
    """The shell commands of one project. Only the oracle is given build and oracle; mutbox is given none."""

    test: str
    oracle: str = ""
    build: str = ""


# The usual commands of a project, by the first of these files and folders that it has.
USUAL = {
    "go.mod": Commands("go test ./...", oracle="go test -vet=off ./...", build="go build ./..."),
    # The oracle's copies share one target folder, so each must look newer than the last build,
    # and must not find what an earlier copy's tests left in its tmp.
    "Cargo.toml": Commands(
        "cargo test",
        build="rm -rf \"${CARGO_TARGET_DIR:?}/tmp\" && find . -name '*.rs' -exec touch {} + && cargo test --no-run",
    ),
    "package.json": Commands("npm test"),
    "spec": Commands("rspec"),
    "Rakefile": Commands("rake test"),
}
PYTEST = Commands("python -m pytest", oracle="python -m pytest -x")


@dataclass(frozen=True)
class Row:
    project: str
    owner: str
    report: str = "-"
    path: str = "-"
    oracle: str = "-"
    worked: bool = False

    def __str__(self) -> str:
        return "| " + " | ".join(astuple(self)[:-1]) + " |"


def commands_for(folder: Path, given: dict[str, str]) -> Commands:
    usual = next((commands for file, commands in USUAL.items() if (folder / file).exists()), PYTEST)
    if "test" in given:
        usual = replace(usual, oracle="")
    chosen = replace(usual, **{key: given[key] for key in ("test", "oracle", "build") if key in given})
    return replace(chosen, oracle=chosen.oracle or chosen.test)


def in_owners_shell(command: str) -> str:
    """Put the project's own programs first on PATH, as an activated environment does."""
    return f'export PATH="$PWD/.venv/bin:$PWD/node_modules/.bin:$PATH"; {command}'


def offline(command: str) -> str:
    user = [] if os.geteuid() == 0 else ["--map-root-user"]
    return shlex.join(["unshare", *user, "--net", "bash", "-c", f"ip link set lo up || exit; {command}"])


def succeeds(command: str, folder: Path, log: Path) -> bool:
    with log.open("wb") as output:
        limited = ["timeout", "--kill-after=30", str(STEP_LIMIT_S), "bash", "-c", command]
        run = subprocess.run(limited, cwd=folder, stdin=subprocess.DEVNULL, stdout=output, stderr=output, check=False)
    return run.returncode == 0


def paths_taken(report: dict[str, Any]) -> str:
    paths = {mutant.get("mutbox", {}).get("path") for file in report["files"].values() for mutant in file["mutants"]}
    return ", ".join(sorted(paths - {None})) or "-"


def ask_oracle(report: dict[str, Any], folder: Path, commands: Commands, setup: str) -> tuple[int, list[str]]:
    """Return how many verdicts the oracle checked, and those that it found wrong."""
    mutants = judged(mutants_in(report, folder))
    if not commands.build:
        # With no build of its own the oracle sees only that the command fails, as ts-jest does on a type error.
        mutants = [replace(m, status="Killed") if m.status == "CompileError" else m for m in mutants]
    # An editable install leads back to the original, so the copy goes first on Python's path.
    setup += 'export PYTHONPATH="$PWD/src:$PWD"; '
    build = offline(setup + commands.build) if commands.build else None
    return len(mutants), Oracle(folder, offline(setup + commands.oracle), build).disagreements(mutants, jobs=1)


def try_project(folder: Path, commands: Commands, mutbox_run: list[str], logs: Path) -> Row:
    report_file = logs / "report.json"
    with tempfile.TemporaryDirectory() as target:
        setup = in_owners_shell(f"export CARGO_TARGET_DIR={shlex.quote(target)}; ")
        if not succeeds(offline(setup + commands.test), folder, logs / "owner.log"):
            return Row(folder.name, "fails")
        run = shlex.join([*mutbox_run, "--no-cache", "--report", f"json={report_file}"])
        if not succeeds(run, folder, logs / "mutbox.log"):
            return Row(folder.name, "passes", "no")
        report = json.loads(report_file.read_bytes())
        row = Row(folder.name, "passes", "yes", paths_taken(report))
        try:
            checked, wrong = ask_oracle(report, folder, commands, setup)
        except ValueError as error:
            (logs / "oracle.log").write_text(f"{error}\n")
            return replace(row, oracle="cannot run")
    (logs / "oracle.log").write_text("".join(f"{line}\n" for line in wrong))
    return replace(row, oracle=f"{checked - len(wrong)} of {checked} agree", worked=checked > 0 and not wrong)


def install(folder: Path, settings: dict[str, str], log: Path) -> bool:
    """Unpack a project of trial.ini and install its dependencies, unless an earlier trial has."""
    done = folder.with_name(f"{folder.name}.installed")
    unpack = shlex.join([str(SCRIPTS / "unpack"), *settings["package"].split(), str(folder)])
    script = f"set -e; {unpack}; cd {shlex.quote(str(folder))}; {settings['install']}"
    if done.exists() and done.read_text() == script:
        return True
    done.unlink(missing_ok=True)
    shutil.rmtree(folder, ignore_errors=True)
    folder.parent.mkdir(exist_ok=True)
    if not succeeds(script, folder.parent, log):
        return False
    done.write_text(script)
    return True


def trial(name: str, listed: configparser.ConfigParser, args: argparse.Namespace) -> Row:
    is_listed = listed.has_section(name)
    folder = args.dir / "projects" / name if is_listed else Path(name).resolve()
    logs = args.dir / "logs" / folder.name
    shutil.rmtree(logs, ignore_errors=True)
    logs.mkdir(parents=True)
    settings = dict(listed[name]) if is_listed else {}
    if is_listed and not install(folder, settings, logs / "install.log"):
        return Row(name, "not installed")
    settings |= {key: value for key in ("test", "oracle", "build") if (value := getattr(args, key))}
    sample = ["--sample", str(args.sample), "--sample-seed", str(args.seed)]
    return try_project(folder, commands_for(folder, settings), [args.mutbox, "run", *sample], logs)


def usual_folder() -> Path:
    """It lies outside this repository, whose settings and node_modules the projects' tools would find above them."""
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "mutbox-trial"


def main() -> int:
    listed = configparser.ConfigParser(interpolation=configparser.ExtendedInterpolation())
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("projects", nargs="*", help="names from the list, or folders")
    parser.add_argument("--mutbox", type=program, default="mutbox", help="the program to try")
    parser.add_argument("--list", type=Path, default=SCRIPTS / "trial.ini", help="the projects that it can install")
    parser.add_argument("--dir", type=Path, default=usual_folder(), help="where the projects and logs are kept")
    parser.add_argument("--test", help="the owner's test command, if it is not the usual one of its language")
    parser.add_argument("--oracle", help="the oracle's test command, if the owner's also runs lints or coverage floors")
    parser.add_argument("--build", help="the oracle's build command; its failure makes a mutant unviable")
    parser.add_argument("--sample", type=int, default=6, help="mutants for each project")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    args.dir = args.dir.resolve()
    listed.read_string(args.list.read_text())
    if unknown := [name for name in args.projects if not listed.has_section(name) and not Path(name).is_dir()]:
        parser.error(f"{unknown[0]} is neither a folder nor in {args.list}")

    print("| Project | Owner's command | Report | Path | Oracle |\n|---|---|---|---|---|")
    rows = []
    for name in args.projects or listed.sections():
        rows.append(trial(name, listed, args))
        print(rows[-1], flush=True)
    worked = sum(row.worked for row in rows)
    print(f"\n{worked} of {len(rows)} worked; the logs are in {args.dir / 'logs'}")
    return 0 if worked == len(rows) else 1


if __name__ == "__main__":
    sys.exit(main())
