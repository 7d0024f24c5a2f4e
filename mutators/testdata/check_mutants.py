"""Read one JSON file-with-mutants per line, and print each mutant that CPython finds fault with."""

import ast
import inspect
import json
import re
import sys
import types
import warnings

SWAPS = {"arithmetic", "bitwise"}


def generators(code, name=""):
    """Map the qualified name of each function to whether it yields."""
    found = {}
    for inner in code.co_consts:
        if isinstance(inner, types.CodeType) and not inner.co_name.startswith("<"):
            path = f"{name}.{inner.co_name}"
            for key, kinds in generators(inner, path).items():
                found.setdefault(key, set()).update(kinds)
            found.setdefault(path, set()).add(bool(inner.co_flags & (inspect.CO_GENERATOR | inspect.CO_ASYNC_GENERATOR)))
    return found


def shape(text):
    """The tree without its operators, which a swap must leave as it was."""
    return [type(n) for n in ast.walk(ast.parse(text)) if not isinstance(n, (ast.operator, ast.Constant, ast.JoinedStr))]


def fault(mutant, original, kinds):
    text = original[: mutant["Start"]].decode() + mutant["Replacement"] + original[mutant["End"] :].decode()
    try:
        code = compile(text, "mutant", "exec")
        re.compile(mutant["MutatedPattern"])
    except (SyntaxError, re.error) as error:
        return str(error)
    if any(not after <= kinds.get(name, after) for name, after in generators(code).items()):
        return "changes whether a function yields"
    if mutant["Operator"] in SWAPS and shape(text) != shape(original.decode()):
        return "groups the operands anew"
    return None


warnings.simplefilter("ignore")
for line in sys.stdin:
    file = json.loads(line)
    original = file["Text"].encode()
    kinds = generators(compile(file["Text"], file["Path"], "exec"))
    for mutant in file["Mutants"] or []:
        if why := fault(mutant, original, kinds):
            row = original.count(b"\n", 0, mutant["Start"])
            print(file["Path"], mutant["Operator"], original.split(b"\n")[row], repr(mutant["Replacement"]), why)
