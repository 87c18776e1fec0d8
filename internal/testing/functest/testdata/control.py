"""Random functions that return from inside ifs and loops, each written both in the kernel language and in Python."""
import random
from collections.abc import Callable
from typing import Any

import numpy as np

from cases import Case, integers, kernel

choose = random.Random(25)
Lines = list[tuple[str, str]]  # in the kernel language, and in Python


def same(text: str) -> tuple[str, str]:
    return text, text


def nested(header: tuple[str, str], lines: Lines) -> Lines:
    return [(header[0] + " {", header[1] + ":"), *((ours, "    " + python) for ours, python in lines), ("}", "")]


class Writer:
    """Writes the statements of one function, whose parameters are a, b and x."""

    def __init__(self, callees: list[str], of_x: list[str], calls_in_loops: bool) -> None:
        self.callees, self.of_x, self.calls_in_loops, self.loops = callees, of_x, calls_in_loops, 0

    def term(self, names: list[str]) -> str:
        roll = choose.random()
        if len(names) > 3 and not self.calls_in_loops:
            return choose.choice(names)
        if roll < 0.05 and self.callees:
            return f"{choose.choice(self.callees)}({choose.choice(names)}, {choose.choice(names)} + 1, x)"
        if roll < 0.15 and self.of_x:
            return choose.choice(self.of_x)
        return choose.choice(names)

    def value(self, names: list[str]) -> str:
        return f"({self.term(names)} * {choose.randint(1, 3)} + {self.term(names)} + {choose.randint(0, 5)}) % 11"

    def condition(self, names: list[str]) -> str:
        first = f"{self.value(names)} < {choose.randint(2, 7)}"
        return choose.choice([first, f"{first} and {self.value(names)} > 2", f"{first} or {self.value(names)} > 8"])

    def block(self, names: list[str], depth: int, in_loop: bool) -> Lines:
        lines: Lines = []
        for _ in range(choose.randint(1, 3)):
            lines += self.statement(names, depth, in_loop)
        return lines

    def statement(self, names: list[str], depth: int, in_loop: bool) -> Lines:
        roll, header = choose.random(), same("if " + self.condition(names))
        if depth == 0 or roll < 0.25:
            return [same(f"{choose.choice('abs')} = {self.value(names)}")]
        if roll < 0.5:
            leave = choose.choice(["break", "continue"]) if in_loop and roll < 0.33 else "return " + self.value(names)
            return nested(header, [same(leave)])
        if roll < 0.75:
            then, otherwise = (self.block(names, depth - 1, in_loop) for _ in range(2))
            return nested(header, then) + (nested(same("else"), otherwise) if roll < 0.62 else [])
        self.loops += 1
        i, count = f"i{self.loops}", choose.choice("abs") + " % 4"
        loop = f"for {i} := range {count}", f"for {i} in range({count})"
        return nested(loop, self.block([*names, i], depth - 1, True))


def case(name: str, kind: str, signature: str, of_x: list[str], x: np.ndarray) -> Case:
    """Makes a kernel with a result for each of 5 functions. As rows, it can have no reduction inside a loop."""
    callees: list[str] = []
    lines: Lines = []
    for number in range(5):
        writer, names = Writer(callees[:1], of_x, kind != "reduce"), ["a", "b", "s"]
        body = [same("s = a + 1")] + [line for _ in range(3) for line in writer.statement(names, 3, False)]
        header = f"f{number}(a, b, x)"
        lines += nested(("func " + header, "def " + header), [*body, same("return " + writer.value(names))])
        callees.append(f"f{number}")
    space: dict[str, Callable[..., Any]] = {}
    exec("\n".join(python for _, python in lines), space)
    outputs = ", ".join(f"int64 r{number}" for number in range(5))
    body = "\n".join([ours for ours, _ in lines] + [f"r{number} = {f}(a, b, x)" for number, f in enumerate(callees)])
    inputs = {"a": integers(0, 11, len(x)), "b": integers(0, 11, len(x)), "x": x}

    def results(*core: Any) -> tuple[Any, ...]:
        return tuple(space[f](*core) for f in callees)

    # Rows whose passes would each go round a loop get stages.
    return kernel(name, "" if kind == "reduce" else kind, f"{signature} -> {outputs}", body, results, inputs)


cases = [
    case("elementwise", "pointwise", "a, b, x", ["x"], integers(0, 9, 100)),
    case("rows", "reduce", "a, b, x[n]", ["max(x)", "sum(x > a)"], integers(0, 9, 100, 5)),
    case("indices", "", "a, b, x[n]", ["x[a % 5]", "sum(x[b % 3:])"], integers(0, 9, 100, 5)),
]
