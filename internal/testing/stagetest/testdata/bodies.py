"""Random bodies of several statements, with what NumPy gives for each and how much work it does."""
import math
import random
from dataclasses import dataclass
from typing import Any

import numpy as np

import record
import statements
from record import Formula
from shaping import INDEX_LIMIT
from statements import Block, Text
from values import Shape, Size, Unfit, Value, computed, require

STEPS = 3
# Each with whether a body of it is exact.
TYPES = [("int64", True), ("int64", True), ("int32", True), ("float64", True), ("float32", False)]
TOLERANCE = 1e-4  # of an output's largest element, for the bodies that round

NUMPY = vars(np) | dict(sliding_window_view=np.lib.stride_tricks.sliding_window_view,
                        copied=lambda value: np.array(value)[()])


@dataclass
class Body:
    signature: str
    text: Text
    inputs: dict[str, Formula]
    large: dict[str, tuple[int, ...]]  # the inputs' shapes in the call that is only planned
    cores: dict[str, Shape]
    dims: dict[str, Size]
    batch: tuple[int, ...]
    outputs: list[str]
    dtype: np.dtype
    exact: bool

    def kernel(self) -> str:
        return "\n".join(line for line, _ in self.text.lines).replace("astype(T)", f"astype({self.dtype})")

    def python(self) -> str:
        return "\n".join(line for _, line in self.text.lines)

    def answers(self, floats: np.dtype) -> list[np.ndarray]:
        """Runs the Python on each core, with the given type for its floats."""
        code = compile(self.python(), "body", "exec")
        arrays = {}
        for name, formula in self.inputs.items():
            array = formula.array().astype(floats if formula.dtype.kind == "f" else formula.dtype)
            arrays[name] = np.broadcast_to(array, self.batch + tuple(size.small for size in self.cores[name]))
        results = []
        for core in np.ndindex(self.batch):
            names = NUMPY | {name: size.small for name, size in self.dims.items()} | dict(steps=STEPS, T=floats)
            names |= {name: a[core].copy() if name in self.outputs else a[core] for name, a in arrays.items()}
            with np.errstate(all="ignore"):
                exec(code, names)
            results.append([names[name] for name in self.outputs])
        return [np.stack(parts).reshape(self.batch + np.shape(parts[0])) for parts in zip(*results)]

    def records(self) -> list[dict[str, Any]]:
        """Raises Unfit if NumPy's own answers depend on rounding, or if they would show little."""
        wanted = self.answers(self.dtype)
        require(any(len(np.unique(want)) > 8 for want in wanted))
        if self.dtype.kind == "i":
            return [record.answer(want, want, 0) for want in wanted]
        records = []
        for want, precise in zip(wanted, self.answers(np.dtype("longdouble" if self.exact else "float64"))):
            largest = float(abs(precise).max())
            slack = 0 if self.exact else TOLERANCE * largest
            require(largest < 2**36 and (self.exact or largest > 0.01))
            require(abs(want - precise).max() <= slack / 30)
            records.append(record.answer(want, precise, slack))
        return records


def finish(s: Block) -> Text:
    """Makes outputs of the names that nothing has read, so that every statement counts."""
    unread = [v for name, v in s.names.items() if name in s.unread and name not in s.outputs and name.startswith("a")]
    text = Text()
    for value in unread[-2:]:
        text.extend(statements.define_output(s, value))
    if rest := unread[:-2]:
        sums = " + ".join(f"sum({v.text})" if v.shape else v.text for v in rest)
        text.extend(statements.define_output(s, computed(sums, (), *rest)))
    require(s.outputs)
    return text


def declaration(s: Block, name: str, shape: Shape) -> str:
    def dimension(axis: int, size: Size) -> str:
        for dim, known in s.dims.items():
            if size == known or size.beyond(known) and s.chance(0.5):
                return s.spell(size).strip("()")
        return str(size.small) if size.small == size.large else f"{name}_{axis}"

    return name + (f"[{','.join(dimension(axis, size) for axis, size in enumerate(shape))}]" if shape else "")


def generate(rng: random.Random) -> Body:
    dtype, exact = rng.choice(TYPES)
    whole_vectors = rng.random() < 0.3
    sizes = [Size(rng.randint(48, 67), 2053), Size(rng.randint(72, 99), 3083), Size(rng.randint(24, 39), 521)]
    m, n, k = (size.map(lambda count: count // 4 * 4) if whole_vectors else size for size in sizes)
    dims = dict(m=m, n=n, k=k)
    cores: dict[str, Shape] = dict(x=(m, n), y=rng.choice([(m, n), (m, n), (n, m), (n, k)]), u=(m,), v=(n,))
    s = Block(rng, np.dtype(dtype), exact, 4 * m.small * n.small, dims)
    if rng.random() < 0.25:
        s.outputs.append(rng.choice("yv"))
    for name, shape in cores.items():
        s.bind(name, Value(name, shape, s.dtype, writable=name in s.outputs))
    s.indices = Value("picks", (k,), np.dtype("int32"))

    text = statements.define(s).extend(statements.statements(s, rng.randint(3, 8)))
    for name in s.outputs[:1]:
        if name in cores:
            text.extend(statements.assign(s, name, statements.next_value(s, s.names[name])))
    text.extend(finish(s))
    text.lines[:0] = [line for function in s.functions for line in function.text.lines]

    cores["picks"] = (k,)
    batch = rng.choice([(), (), (3,), (2, 3)])
    inputs, large = {}, {}
    for seed, (name, shape) in enumerate(cores.items(), rng.randrange(1000)):
        own = batch if name == "x" or name in s.outputs else rng.choice([batch, batch[1:], ()])
        limit, scale = (INDEX_LIMIT, 1) if name == "picks" else (4, 1) if exact else (64, 1 / 64)
        element = np.dtype("int32") if name == "picks" else s.dtype
        inputs[name] = Formula(element, own + tuple(size.small for size in shape), seed, -limit, limit, scale)
        large[name] = own + tuple(size.large for size in shape)
    left = ", ".join(declaration(s, name, shape) for name, shape in cores.items())
    right = ", ".join(declaration(s, name, s.names[name].shape) for name in s.outputs)
    return Body(f"{left}, steps -> {right}", text, inputs, large, cores, dims, batch, s.outputs, s.dtype, exact)


def body(seed: int) -> tuple[Body, list[dict[str, Any]]]:
    rng = random.Random(seed)
    while True:
        try:
            made = generate(rng)
            return made, made.records()
        except Unfit:
            continue


def case(seed: int) -> dict[str, Any]:
    made, answers = body(seed)
    inputs = [record.operand(name, formula) | dict(Large=made.large[name]) for name, formula in made.inputs.items()]
    return dict(Name=f"seed{seed}", Signature=made.signature, Body=made.kernel(), Answers=answers,
                Inputs=[*inputs, record.operand("steps", STEPS)], Work=made.text.work * math.prod(made.batch))
