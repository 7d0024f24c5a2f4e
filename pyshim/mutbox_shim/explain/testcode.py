"""Writes a test that pins what the original does in a scenario, where a mutant does something else."""

from __future__ import annotations

import ast
import re
from dataclasses import dataclass

from mutbox_shim.explain.scenario import EXPRESSIONS, STATEMENTS, Scenario, imports_of, subject_name
from mutbox_shim.explain.spelling import UnspeakableError, reference
from mutbox_shim.explain.trial import Outcome, OutOfTime, lines_of, variables_of

PRIVATE = re.compile(r"\._(?!_\w+__)|import _")
# It finds the variable that a fact is about.
ROOT = re.compile(r"^(?:\w+\()*(\w+)")


@dataclass(frozen=True)
class Dialect:
    needs: str
    raises: str
    warns: str
    caught: str
    equal: str
    identical: str
    frame: str
    indent: int


PYTEST = Dialect(
    *("import pytest", "pytest.raises", "pytest.warns", "caught.value"),
    *("assert {} == {}", "assert {} is {}", "def test_\0():", 4),
)
UNITTEST = Dialect(
    *("import unittest", "self.assertRaises", "self.assertWarns", "caught.exception"),
    *("self.assertEqual({}, {})", "self.assertIs({}, {})"),
    *("class Test_\0(unittest.TestCase):\n    def test_\0(self):", 8),
)


@dataclass
class Test:
    imports: list[str]
    lines: list[str]
    # It is false for a call just as one of the project's tests makes it.
    is_varied: bool = True
    # It is true if the project's tests never call that function themselves.
    is_inner: bool = False
    # It is true if only what an error carries differs, or how an object prints itself for a debugger.
    reads_detail: bool = False

    def awkwardness(self) -> tuple[int, bool, bool, int]:
        """A test is better if it is telling, expects no error, has the project's own values, and is short."""
        text = "\n".join([*self.imports, *self.lines])
        return 2 * self.is_private() + (not self.is_telling()), "aises(" in text, self.is_varied, len(text)

    def is_private(self) -> bool:
        return any(map(PRIVATE.search, [*self.imports, *self.lines]))

    def is_telling(self) -> bool:
        """Whether it shows something that a user would meet and mind."""
        return not (self.is_inner or self.reads_detail or self.is_private())

    def code(self, dialect: Dialect) -> str:
        """The host puts the test's name in the place of each NUL."""
        return "\n".join([dialect.frame, *(" " * dialect.indent + line for line in self.lines)])


def differences(original: Outcome, mutated: Outcome) -> list[str]:
    """The facts that a test could check, the plainest first."""
    found = [path for path, text in original.facts.items() if mutated.facts.get(path) != text and text[0] != "<"]
    return sorted(
        (path for path in found if path not in original.dated),
        key=lambda path: (bool(PRIVATE.search(path)), path.startswith(("type(", "repr(")), len(path)),
    )


def differ(original: Outcome, mutated: Outcome) -> bool:
    is_alike = (original.raised, original.warned) == (mutated.raised, mutated.warned)
    return mutated.raised is not OutOfTime and not (is_alike and original.facts.items() <= mutated.facts.items())


def _is_operation(call: str) -> bool:
    if not call.startswith("("):
        return False
    [statement] = ast.parse(call).body
    return isinstance(statement, ast.Expr) and isinstance(statement.value, (ast.BinOp, ast.UnaryOp, ast.Compare))


def write(scenario: Scenario, original: Outcome, mutated: Outcome, dialect: Dialect) -> Test | None:
    paths = differences(original, mutated)
    # Where a project makes errors of warnings, a test must expect even one that the mutant gives too.
    expected, met, expects = original.raised, mutated.raised, dialect.raises
    if original.warned and not expected:
        expected, met, expects = original.warned, mutated.warned, dialect.warns
    is_missed = expected and not (met and issubclass(met, expected))
    if not (paths or is_missed):
        return None
    path = "" if is_missed else paths[0]
    root = match[1] if (match := ROOT.match(path)) else ""
    # A hash differs between versions of Python, and any other would do as well.
    if root == "result" and scenario.steps[-1].name == "__hash__":
        return None
    variables = frozenset({root} & {subject_name(scenario), *variables_of(scenario)})
    lines, call = lines_of(scenario, variables, EXPRESSIONS if root == "result" else STATEMENTS)
    # An operator needs no parentheses by itself or as an argument.
    if _is_operation(call) and (root != "result" or original.listed or "(result)" in path):
        call = call[1:-1]
    test, call = Test(imports_of(scenario), lines), f"list({call})" if original.listed else call
    test.reads_detail = root == "error" or path.startswith("repr(")
    expression = {"result": call, "error": dialect.caught}.get(root, root)
    if expected:
        try:
            error = reference(expected.__module__, expected.__qualname__)
        except UnspeakableError:
            return None
        if root == "result":
            call, expression = f"result = {call}", root
        test.imports += filter(None, (dialect.needs, error.needs))
        test.lines += [f"with {expects}({error.text}){' as caught' * (root == 'error')}:", f"    {call}"]
    elif root != "result":
        test.lines.append(call)
    if match:
        value = original.facts[path]
        check = dialect.identical if value in ("None", "True", "False") else dialect.equal
        test.lines.append(check.format(path[: match.start(1)] + expression + path[match.end(1) :], value))
    test.imports += [dialect.needs] * (dialect is UNITTEST)
    return test
