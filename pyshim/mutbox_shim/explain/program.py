"""Writes a scenario as statements."""

from __future__ import annotations

import itertools

from mutbox_shim.explain.scenario import (
    EXPRESSIONS,
    ITSELF,
    STATEMENTS,
    Code,
    Node,
    Scenario,
    Step,
    nodes_in,
    source,
    step_source,
    subject_name,
    with_parts,
)

# This variable has the path of a new, empty folder.
FOLDER = "tmp_path"


def variables_of(scenario: Scenario) -> list[str]:
    """The names of the arguments of the last step that the call could change."""
    taken = {"result", "error", "printed", "warning", "self", subject_name(scenario)}
    return [
        each.name
        for each in scenario.steps[-1].arguments or ()
        if each.value and source(each.value)[-1] in "]})" and each.name not in taken and each.name.isidentifier()
    ]


def lines_of(
    scenario: Scenario, variables: frozenset[str], forms: dict[str, str] = EXPRESSIONS
) -> tuple[list[str], str]:
    """The statements that prepare the last step, with these things in variables, and that step in one of the forms."""
    name, own = subject_name(scenario), variables.intersection(variables_of(scenario))
    is_named = name and (name in variables or len(scenario.steps) > 1)
    nodes = list(nodes_in(scenario))
    lines = list(dict.fromkeys(each.setup for each in nodes if isinstance(each, Code) and each.setup))
    if any(isinstance(each, Scenario) and len(each.steps) > 1 for each in nodes[1:]):
        scenario = _without_inner_steps(scenario, lines, {name if is_named else "", *own})
    subject, last = source(scenario.subject), scenario.steps[-1]
    if is_named:
        lines.append(f"{name} = {subject}")
        subject = name
    lines += [_statement(subject, step) for step in scenario.steps[:-1]]
    lines += [f"{each.name} = {source(each.value)}" for each in last.arguments or () if each.value and each.name in own]
    return lines, step_source(subject, last, own, forms)


def _statement(subject: str, step: Step) -> str:
    text = step_source(subject, step, forms=STATEMENTS)
    return f"list({text})" if step.is_generator else text


def _without_inner_steps(scenario: Scenario, lines: list[str], taken: set[str]) -> Scenario:
    """An expression has room for only one step, so an object that takes more gets a variable, in further lines."""

    def flat(node: Node) -> Node:
        inner = with_parts(node, flat)
        if not (isinstance(node, Scenario) and isinstance(inner, Scenario) and len(node.steps) > 1):
            return inner
        stem = subject_name(node) or "subject"
        names = itertools.chain([stem], (f"{stem}_{number}" for number in itertools.count(2)))
        taken.add(name := next(each for each in names if each not in taken))
        lines.extend([f"{name} = {source(inner.subject)}", *(_statement(name, step) for step in inner.steps[:-1])])
        return Code(name) if inner.steps[-1] == ITSELF else Scenario(Code(name), inner.steps[-1:])

    flattened = with_parts(scenario, flat)
    assert isinstance(flattened, Scenario)
    return flattened
