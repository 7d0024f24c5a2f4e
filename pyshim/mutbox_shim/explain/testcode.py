"""Writes a test that pins what the original does in a scenario, where a mutant does something else."""

from __future__ import annotations

import ast
import re
from dataclasses import dataclass

from mutbox_shim.explain.guard import Forbidden
from mutbox_shim.explain.program import FOLDER, lines_of, variables_of
from mutbox_shim.explain.scenario import EXPRESSIONS, STATEMENTS, Scenario, imports_of, subject_name
from mutbox_shim.explain.spelling import UnspeakableError, reference
from mutbox_shim.explain.trial import Outcome, OutOfTime

PRIVATE = re.compile(r"\._(?!_\w+__)|import _|\.__\w+__\(")
# It finds the variable that a fact is about.
ROOT = re.compile(r"^(?:\w+\()*(\w+)")
# A text that shows a set has another order in the next process.
SHOWS_SET = re.compile(r"""^['"].*\{[^{}:]*, [^{}:]*\}|^['"].*set\(\{""")
FIXTURES = ("capsys", FOLDER)
PRINTED = "capsys.readouterr().out"


@dataclass(frozen=True)
class Dialect:
    needs: str
    raises: str
    warns: str
    caught: str
    warning: str
    equal: str
    identical: str
    frame: str
    indent: int


PYTEST = Dialect(
    *("import pytest", "pytest.raises", "pytest.warns", "caught.value", "str(caught[0].message)"),
    *("assert {} == {}", "assert {} is {}", "def test_\0({}):", 4),
)
UNITTEST = Dialect(
    *("import unittest", "self.assertRaises", "self.assertWarns", "caught.exception", "str(caught.warning)"),
    *("self.assertEqual({}, {})", "self.assertIs({}, {})"),
    *("class Test_\0(unittest.TestCase):\n    def test_\0(self):", 8),
)


@dataclass
class Test:
    imports: list[str]
    lines: list[str]
    # It is so many changes away from a call that one of the project's tests makes.
    changes: int = 0
    # It is true if the test expects a result for a value of a type that the code is not meant for.
    is_odd: bool = False
    # It is true if the project's tests never call that function themselves.
    is_inner: bool = False
    # It is true if only what an error carries differs, or how an object prints itself for a debugger.
    reads_detail: bool = False
    # It is the fact that the test checks, if it checks one.
    fact: str = ""

    def awkwardness(self) -> tuple[int, bool, int, int]:
        """A test is better if it is telling, expects no error, has the project's own values, and is short."""
        text = "\n".join([*self.imports, *self.lines])
        return 2 * self.is_private() + self.is_odd + (not self.is_telling()), "aises(" in text, self.changes, len(text)

    def is_private(self) -> bool:
        return any(map(PRIVATE.search, [*self.imports, *self.lines]))

    def is_telling(self) -> bool:
        """Whether it shows something that a user would meet and mind."""
        return not (self.is_inner or self.is_odd or self.reads_detail or self.is_private())

    def code(self, dialect: Dialect) -> str:
        """The host puts the test's name in the place of each NUL."""
        lines, fixtures = self.lines, [name for name in FIXTURES if self.uses(name)]
        if dialect is UNITTEST and self.uses(FOLDER):
            made = [f"{FOLDER} = pathlib.Path(tempfile.mkdtemp())", f"self.addCleanup(shutil.rmtree, {FOLDER})"]
            lines = made + lines
        return "\n".join([dialect.frame.format(", ".join(fixtures)), *(" " * dialect.indent + line for line in lines)])

    def stands_alone(self) -> bool:
        """Whether it needs no fixture, and so can be read as an example."""
        return not any(map(self.uses, FIXTURES))

    def uses(self, name: str) -> bool:
        return any(name in line for line in self.lines)


def _checkable(original: Outcome, scenario: Scenario, dialect: Dialect) -> list[str]:
    """The facts that a test could check, the plainest first."""
    last = scenario.steps[-1]
    is_statement = last.is_assignment or last.name in STATEMENTS.keys() - EXPRESSIONS.keys()
    # A hash differs between versions of Python, and any other would do as well.
    unreadable = ["result"] * (is_statement or last.name == "__hash__")
    unreadable += ["printed"] * (dialect is UNITTEST) + ["warning"] * bool(original.raised)
    steady = (path for path, text in original.facts.items() if text[0] != "<" and not SHOWS_SET.match(text))
    return sorted(
        (path for path in steady if path not in original.dated and _root_of(path) not in unreadable),
        key=lambda path: (bool(PRIVATE.search(path)), path.startswith(("type(", "repr(", "warning")), len(path)),
    )


def differ(original: Outcome, mutated: Outcome) -> bool:
    is_alike = (original.raised, original.warned) == (mutated.raised, mutated.warned)
    is_stopped = mutated.raised in (OutOfTime, Forbidden)
    return not is_stopped and not (is_alike and original.facts.items() <= mutated.facts.items())


def _is_operation(call: str) -> bool:
    if not call.startswith("("):
        return False
    [statement] = ast.parse(call).body
    return isinstance(statement, ast.Expr) and isinstance(statement.value, (ast.BinOp, ast.UnaryOp, ast.Compare))


def _root_of(path: str) -> str:
    return match[1] if (match := ROOT.match(path)) else ""


def write(scenario: Scenario, original: Outcome, mutated: Outcome, dialect: Dialect) -> Test | None:
    # Where only the mutant raises an error, a check of anything fails on it.
    fails = mutated.raised and not original.raised
    checkable = _checkable(original, scenario, dialect)
    paths = [path for path in checkable if mutated.facts.get(path) != original.facts[path]]
    paths = checkable if fails and not (paths and not PRIVATE.search(paths[0])) else paths
    # Where a project makes errors of warnings, a test must expect even one that the mutant gives too.
    expected, met, expects = original.raised, mutated.raised, dialect.raises
    if original.warned and not expected:
        expected, met, expects = original.warned, mutated.warned, dialect.warns
    is_missed = expected and not (met and issubclass(met, expected))
    if not (paths or is_missed):
        return _without_warning(scenario, dialect) if mutated.warned and not expected else None
    path = "" if is_missed else paths[0]
    root, match = _root_of(path), ROOT.match(path)
    variables = frozenset({root} & {subject_name(scenario), *variables_of(scenario)})
    lines, call = lines_of(scenario, variables, EXPRESSIONS if root == "result" else STATEMENTS)
    # An operator needs no parentheses by itself or as an argument.
    if _is_operation(call) and (root != "result" or original.listed or "(result)" in path):
        call = call[1:-1]
    test, call = Test(imports_of(scenario), lines, fact=path), f"list({call})" if original.listed else call
    test.reads_detail = root in ("error", "warning") or path.startswith("repr(")
    expression = {"result": call, "error": dialect.caught, "warning": dialect.warning, "printed": PRINTED}.get(
        root, root
    )
    if expected:
        try:
            error = reference(expected.__module__, expected.__qualname__)
        except UnspeakableError:
            return None
        if root == "result":
            call, expression = f"result = {call}", root
        test.imports += filter(None, (dialect.needs, error.needs))
        test.lines += [f"with {expects}({error.text}){' as caught' * (root in ('error', 'warning'))}:", f"    {call}"]
    elif root != "result":
        test.lines.append(call)
    if match:
        value = original.facts[path]
        check = dialect.identical if value in ("None", "True", "False") else dialect.equal
        test.lines.append(check.format(path[: match.start(1)] + expression + path[match.end(1) :], value))
    return _with_frame_imports(test, dialect)


def _without_warning(scenario: Scenario, dialect: Dialect) -> Test:
    lines, call = lines_of(scenario, frozenset(), STATEMENTS)
    lines += ["with warnings.catch_warnings():", "    warnings.simplefilter('error')", f"    {call}"]
    return _with_frame_imports(Test([*imports_of(scenario), "import warnings"], lines), dialect)


def _with_frame_imports(test: Test, dialect: Dialect) -> Test:
    if dialect is UNITTEST:
        test.imports += [dialect.needs, *["import pathlib", "import shutil", "import tempfile"] * test.uses(FOLDER)]
    return test
