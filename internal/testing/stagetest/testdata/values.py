"""What the generator of bodies knows of an expression: its text, shape and type, and NumPy's work for it."""
import math
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

MOST_AXES = 3


class Unfit(Exception):
    """A random choice does not suit the names at hand, so another is made."""


def require(condition: object) -> None:
    if not condition:
        raise Unfit


class Size(NamedTuple):
    """An axis, in the call that is run and in the one that is only planned."""

    small: int
    large: int

    def map(self, function: Callable[[int], int]) -> "Size":
        return Size(function(self.small), function(self.large))

    def plus(self, other: "Size") -> "Size":
        return Size(self.small + other.small, self.large + other.large)

    def beyond(self, other: "Size") -> int | None:
        """How much longer this is than other, if that is the same in both calls."""
        return self.small - other.small if self.small - other.small == self.large - other.large else None


type Shape = tuple[Size, ...]

ONE = Size(1, 1)


def product(shape: Sequence[Size]) -> Size:
    return Size(math.prod(size.small for size in shape), math.prod(size.large for size in shape))


def resized(shape: Shape, axis: int, *sizes: Size) -> Shape:
    """The shape with any number of sizes in the place of one axis."""
    return (*shape[:axis], *sizes, *shape[axis + 1:])


def stretches(shape: Shape, to: Shape) -> bool:
    return len(shape) <= len(to) and all(a in (ONE, b) for a, b in zip(shape[::-1], to[::-1]))


@dataclass(frozen=True)
class Value:
    """An expression, whose text is the same in a kernel and in Python."""

    text: str
    shape: Shape
    dtype: np.dtype
    work: int = 0  # the elements that NumPy reads and writes in the large call, with two for each term of a product
    fresh: bool = False  # whether it is a new array, which no name shares
    writable: bool = False  # false for an input and its views
    reshaped: bool = False  # whether it is a view or a copy depends on the layout, so a name must take a copy
    reads: frozenset[str] = frozenset()

    def view(self, text: str, shape: Shape, *others: "Value") -> "Value":
        work = self.work + sum(other.work for other in others)
        reads = self.reads.union(*(other.reads for other in others))
        return replace(self, text=text, shape=shape, work=work, reads=reads)

    def cast(self, dtype: np.dtype) -> "Value":
        name = "T" if dtype.kind == "f" else dtype.name
        return self if dtype == self.dtype else computed(f"{self.text}.astype({name})", self.shape, self, dtype=dtype)

    def copy(self) -> "Value":
        return computed(f"{self.text}.copy()", self.shape, self) if self.shape else self


def computed(text: str, shape: Shape, *operands: Value, dtype: np.dtype | None = None, more: int = 0) -> Value:
    """The new array that one operation of NumPy makes, which may read more elements than its operands have."""
    work = more + product(shape).large + sum(v.work + product(v.shape).large for v in operands)
    dtype = dtype or np.result_type(*(v.dtype for v in operands))
    reads = frozenset().union(*(v.reads for v in operands))
    return Value(text, shape, dtype, work, fresh=True, writable=True, reads=reads)


@dataclass
class Scope:
    """The names that a body or a function can use at some line."""

    random: random.Random
    dtype: np.dtype  # of the inputs
    exact: bool  # whether no operation may round, in which case results may be compared and branched on
    room: int  # the most elements of an array in the small call
    dims: dict[str, Size]
    indices: Value | None = None  # an input whose elements are within ±INDEX_LIMIT
    names: dict[str, Value] = field(default_factory=dict)
    counters: list[str] = field(default_factory=list)  # of the loops around, each under 4
    unread: set[str] = field(default_factory=set)

    def chance(self, share: float) -> bool:
        return self.random.random() < share

    def pick[T](self, choices: Sequence[T]) -> T:
        require(choices)
        return self.random.choice(choices)

    def attempt[T](self, choices: dict[Callable[..., T], float], *args: object) -> T:
        """Calls functions, picked by their weights, until one suits."""
        for function in self.random.choices(list(choices), list(choices.values()), k=8):
            try:
                return function(self, *args)
            except Unfit:
                continue
        raise Unfit

    def name(self, suits: Callable[[Value], object] = lambda v: v.shape) -> Value:
        """A name that suits. Those not yet read are likelier, so that statements build on one another."""
        suiting = [v for v in self.names.values() if suits(v)]
        require(suiting)
        weights = [(4 if v.text in self.unread else 1) * (1 + 2 * len(v.shape)) for v in suiting]
        return self.random.choices(suiting, weights)[0]

    def spell(self, size: Size) -> str:
        if size.small == size.large:
            return str(size.small)
        for name, dim in self.dims.items():
            if (more := size.beyond(dim)) is not None:
                return f"({name}{more:+})" if more else name
        holder = self.name(lambda v: size in v.shape)
        return f"{holder.text}.shape[{holder.shape.index(size)}]"

    def check(self, value: Value) -> Value:
        require(len(value.shape) <= MOST_AXES and product(value.shape).small <= self.room)
        require(all(size.small == size.large > 0 or 8 < size.small < size.large for size in value.shape))
        return value
