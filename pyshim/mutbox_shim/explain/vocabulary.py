"""What the tests' own calls show of how the project is used: the values of parameters, and the calls on objects."""

from __future__ import annotations

import ast
import datetime
import decimal
import re
from collections import defaultdict
from collections.abc import Iterator

from mutbox_shim.explain.scenario import (
    Argument,
    Code,
    Items,
    Literal,
    Node,
    Scenario,
    Step,
    arguments_of,
    callee_of,
    nodes_in,
    source,
    texture_of,
)
from mutbox_shim.explain.seeds import Seeds
from mutbox_shim.explain.spelling import SPY, spell
from mutbox_shim.explain.trial import Outcome
from mutbox_shim.explain.values import in_turn, words_in

MAX_VALUES = 24
MAX_KEYWORDS = 16
MAX_TEXTS = 300
# An annotation with one of these names a class whose objects the parameter does not take.
FACTORIES = {"type", "Type", "Callable"}
# These suit parameters whose annotations name them.
STANDARD: dict[str, list[object]] = {
    "datetime": [datetime.datetime(2020, 1, 2, 3, 4, 5)],
    "date": [datetime.date(2020, 1, 2)],
    "timedelta": [datetime.timedelta(seconds=1)],
    "tzinfo": [datetime.timezone.utc, datetime.timezone(datetime.timedelta(hours=2))],
    "Decimal": [decimal.Decimal("1.5")],
}
# Each of these words of an annotation allows some plain types.
ALLOWED = {
    **{name: {name} for name in ("str", "bytes", "bool", "int", "list", "tuple", "dict", "set")},
    **{name: {"list", "tuple"} for name in ("Iterable", "Sequence", "Collection", "List", "Tuple")},
    **{name: {"dict"} for name in ("Mapping", "MutableMapping", "Dict")},
    **{name: {"NoneType"} for name in ("None", "NoneType", "Optional")},
    "float": {"float", "int"},
}


class Vocabulary:
    def __init__(self, seeds: Seeds) -> None:
        # It names the functions that the tests call themselves.
        self.entered = seeds.entered
        self._origins = seeds.origins
        self._values: dict[str, dict[str, Node]] = defaultdict(dict)
        self._types: dict[str, set[str]] = defaultdict(set)
        self._keywords: dict[str, Argument] = {}
        self._subjects: dict[object, dict[str, Node]] = defaultdict(dict)
        self._kinds: dict[str, object] = {}
        self._steps: dict[object, list[Step]] = {}
        texts: dict[str, str] = {}
        known = (seed for pool in (seeds.entries, *seeds.found.values()) for seed in pool.scenarios)
        for node in dict.fromkeys(node for seed in known for node in nodes_in(seed)):
            if isinstance(node, Scenario):
                self._learn(node)
            elif isinstance(node, Literal) and node.text[0] in "'\"":
                texts.setdefault(texture_of(node), ast.literal_eval(node.text))
        self.texts = [words for text in texts.values() if (words := words_in(text))][:MAX_TEXTS]

    def _learn(self, scenario: Scenario) -> None:
        for argument in arguments_of(scenario):
            if argument.default is not None and argument.by_name:
                self._keywords.setdefault(argument.name, argument)
            if argument.value:
                self._types[_name_of(argument)].add(_type_of(argument.value))
                if len(known := self._values[_name_of(argument)]) < MAX_VALUES:
                    known.setdefault(texture_of(argument.value), argument.value)

    def note(self, scenario: Scenario, outcome: Outcome, *, is_seed: bool) -> None:
        """Only a run shows what kind of object the subject is."""
        if family := _family(scenario):
            self._kinds[family] = outcome.subject_kind
            if is_seed and len(known := self._subjects[outcome.subject_kind]) < MAX_VALUES:
                known.setdefault(texture_of(scenario.subject), scenario.subject)

    def values_for(self, argument: Argument) -> list[Node]:
        """Those of parameters of the same name, and objects of the classes that its annotation names."""
        named = set(re.findall(r"\w+", argument.annotation))
        classes = [each for each in self._origins.examples if each.__name__ in named and not named & FACTORIES]
        standard = [spell(value) for name, values in STANDARD.items() if name in named for value in values]
        spies = [SPY] * ("Callable" in named)
        known = self._values.get(_name_of(argument), {}).values()
        return list(in_turn([known, self.objects_of(classes), standard, spies]))

    def objects_of(self, classes: list[type]) -> Iterator[Node]:
        examples = self._origins.examples.items()
        return in_turn(list(made)[:3] for kind, made in examples if any(each in kind.__mro__[:-1] for each in classes))

    def keywords(self) -> list[Argument]:
        """The optional parameters that a function with **kwargs may hand on, those to which tests give values first."""
        return sorted(self._keywords.values(), key=lambda each: each.name not in self._types)[:MAX_KEYWORDS]

    def subjects_like(self, scenario: Scenario) -> list[Node]:
        return list(self._subjects[self._kinds.get(_family(scenario))].values())

    def steps_after(self, scenario: Scenario) -> list[Step]:
        """Those that its subject could take."""
        return self.steps_for(self._kinds.get(_family(scenario)))

    def steps_for(self, kind: object) -> list[Step]:
        """Those that the tests take on such objects, or on others with the same method. Each name comes once first."""
        if kind not in self._steps:
            shared = (
                list(steps)[: 4 if other is kind else 1]
                for other, by_name in sorted(self._origins.steps.items(), key=lambda each: each[0] is not kind)
                for name, steps in by_name.items()
                if other is kind or _shares(kind, other, name or "__call__")
            )
            self._steps[kind] = list(dict.fromkeys(in_turn(shared)))
        return self._steps[kind]

    def is_odd(self, scenario: Scenario) -> bool:
        """Whether an argument has a type that neither its annotation, its default nor any test gives it."""
        calls = (each for each in nodes_in(scenario) if isinstance(each, Scenario))
        return any(self._is_odd(argument) for call in calls for argument in arguments_of(call))

    def _is_odd(self, argument: Argument) -> bool:
        named = re.findall(r"\w+", argument.annotation)
        usual = self._types.get(_name_of(argument), set()).union(*(ALLOWED.get(name, ()) for name in named))
        usual |= {_type_of(Literal(argument.default))} if argument.default else set()
        is_known = bool(usual - {"NoneType"}) and not {"Any", "object"}.intersection(named)
        return is_known and isinstance(argument.value, Literal) and _type_of(argument.value) not in usual

    def is_inner(self, scenario: Scenario) -> bool:
        """Whether it calls a function that the tests never call themselves."""
        return callee_of(scenario) not in self.entered


def _name_of(argument: Argument) -> str:
    """The items of *args are alike."""
    return argument.name.rstrip("_0123456789") + "*" if argument.is_rest else argument.name


def _type_of(node: Node) -> str:
    if isinstance(node, Items):
        return {"[]": "list", "()": "tuple", "{}": "dict"}[node.brackets]
    return "object" if isinstance(node, (Code, Scenario)) else type(ast.literal_eval(node.text)).__name__


def _family(scenario: Scenario) -> str:
    """It is equal for the calls on objects that one class or function has made, and empty for other calls."""
    made, names = scenario.subject, []
    while isinstance(made, Scenario):
        names.append(made.steps[-1].name)
        made = made.subject
    return ".".join([*names, source(made)]) if names else ""


def _shares(kind: object, other: object, name: str) -> bool:
    """Whether two classes both have a member from one base."""
    if not (isinstance(kind, type) and isinstance(other, type)):
        return False
    return any(name in vars(base) for base in kind.__mro__[:-1] if base in other.__mro__)
