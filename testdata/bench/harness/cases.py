"""The work of each kind of case in the sweep of sorts: NumPy's answers, and each peer's most direct call."""
import functools
import pathlib
import re
import tomllib
from typing import Any

import ml_dtypes
import numpy as np

from jobs.job import Array, Inputs, Library

from .case import Case, expect, work

INDEX = np.dtype("i8")


class Sort(Case):
    pattern = r"sort\(x\)"

    def numpy(self, xp: Library, x: Array) -> Array:
        return xp.sort(x, self.axis)

    def torch(self, t: Library, x: Array) -> Array:
        return t.sort(x, self.axis).values


class Argsort(Case):
    pattern = r"argsort\((?P<key>x|-abs\(x\))\)"
    key: str

    def types(self, element: np.dtype) -> list[np.dtype]:
        return [INDEX]

    def numpy(self, xp: Library, x: Array) -> Array:
        return xp.argsort(x if self.key == "x" else -abs(x), self.axis, kind="stable")

    def torch(self, t: Library, x: Array) -> Array:
        return t.argsort(x if self.key == "x" else -abs(x), dim=self.axis, stable=True)


class TopK(Case):
    pattern = "topk"

    def outputs(self) -> list[str]:
        return ["values", "indices"]

    def types(self, element: np.dtype) -> list[np.dtype]:
        return [element, INDEX]

    def answers(self, x: np.ndarray) -> list[np.ndarray]:
        # Sorting the rows backwards puts the lowest index last among equals.
        _, backwards = self.numpy(np, np.flip(x, self.axis))
        indices = x.shape[self.axis] - 1 - backwards
        return [np.take_along_axis(x, indices, self.axis), indices]

    def numpy(self, xp: Library, x: Array) -> tuple[Array, Array]:
        indices = self.part(xp.argsort(x, self.axis, kind="stable"), None, -self.keys["dim"]["k"] - 1, -1)
        return xp.take_along_axis(x, indices, self.axis), indices

    def torch(self, t: Library, x: Array) -> tuple[Array, Array]:
        return t.topk(x, self.keys["dim"]["k"], self.axis)


class SortSlice(Case):
    pattern = r"(?P<arg>arg)?sort\(x\)(?P<reversed>(?<!argsort\(x\))\[::-1\])?\[:(?P<k>\d+)\]"
    arg: str | None
    reversed: str | None
    k: str

    def types(self, element: np.dtype) -> list[np.dtype]:
        return [INDEX if self.arg else element]

    def numpy(self, xp: Library, x: Array) -> Array:
        rows = xp.argsort(x, self.axis, kind="stable") if self.arg else xp.sort(x, self.axis)
        return self.part(rows, None, -int(self.k) - 1, -1) if self.reversed else self.part(rows, int(self.k))

    def torch(self, t: Library, x: Array) -> Array:
        values, indices = t.topk(x, int(self.k), self.axis, largest=bool(self.reversed))
        return indices if self.arg else values


class Median(Case):
    """PyTorch's takes the lower of two middle elements, which is less work than their mean."""

    pattern = r"median\(x\)"

    def types(self, element: np.dtype) -> list[np.dtype]:
        return [self.numpy(np, np.ones((1, 1, 1), element)).dtype]

    def answers(self, x: np.ndarray) -> list[np.ndarray]:
        return [np.asarray(self.numpy(np, x.astype("f8")))]

    def agree(self, got: np.ndarray, want: np.ndarray, element: np.dtype) -> np.ndarray:
        # An interpolation is rounded as finely as the elements that it lies between, however small its result.
        eps = float(ml_dtypes.finfo("f8" if element.kind in "biu" else element).eps)
        return abs(got - want) <= max(2 * eps, 1e-9) * max(abs(want).max(), 1)

    def numpy(self, xp: Library, x: Array) -> Array:
        return xp.median(x, self.axis)

    def torch(self, t: Library, x: Array) -> Array:
        return t.median(x) if x.ndim == 1 else t.median(x, self.axis).values


class Quantile(Median):
    pattern = r"quantile\(x, \[(?P<listed>[\d., ]+)\]\)"
    listed: str

    @functools.cached_property
    def q(self) -> list[float]:
        return [float(q) for q in self.listed.split(",")]

    def answers(self, x: np.ndarray) -> list[np.ndarray]:
        return [np.moveaxis(super().answers(x)[0], 0, self.axis)]

    def numpy(self, xp: Library, x: Array) -> Array:
        return xp.quantile(x, self.q, self.axis)

    def torch(self, t: Library, x: Array) -> Array:
        if "q_tensor" not in vars(self):
            self.q_tensor = x.new_tensor(self.q)
        return t.quantile(x, self.q_tensor, self.axis)


class Partition(Case):
    """PyTorch has no partition but a sort."""

    pattern = r"(?P<arg>arg)?partition\(x, (?P<kth>\d+)\)"
    arg: str | None
    kth: str

    def types(self, element: np.dtype) -> list[np.dtype]:
        return [INDEX if self.arg else element]

    def compare(self, inputs: Inputs, results: list[np.ndarray], element: np.dtype) -> None:
        x, got, kth = inputs["x"], results[0], int(self.kth)
        if got.shape != x.shape:
            raise ValueError(f"out has the shape {got.shape}, not {x.shape}")
        elements = np.indices(x.shape, sparse=True)[self.axis] if self.arg else np.sort(x, self.axis)
        expect(np.sort(got, self.axis) == elements, "differ from those of their row, once sorted")
        if self.arg:
            got = np.take_along_axis(x, got, self.axis)
        pivot = self.part(got, kth, kth + 1)
        expect(self.part(got, kth) <= pivot, "before the kth are larger")
        expect(self.part(got, kth, None) >= pivot, "after the kth are smaller")

    def numpy(self, xp: Library, x: Array) -> Array:
        return (xp.argpartition if self.arg else xp.partition)(x, int(self.kth), self.axis)

    def torch(self, t: Library, x: Array) -> Array:
        values, indices = t.sort(x, self.axis)
        return indices if self.arg else values


class SearchSorted(Case):
    pattern = r"searchsorted\(table, x(?:, side='(?P<side>right)')?\)"
    side: str | None

    def types(self, element: np.dtype) -> list[np.dtype]:
        return [INDEX]

    def numpy(self, xp: Library, table: Array, x: Array) -> Array:
        return xp.searchsorted(table, x, side=self.side or "left")

    torch = numpy


def parse(keys: dict[str, Any]) -> Case:
    for kind in Sort, Argsort, TopK, SortSlice, Median, Quantile, Partition, SearchSorted:
        if match := re.fullmatch(kind.pattern, work(keys)):
            return kind(keys, **match.groupdict())
    raise ValueError(f"{keys['name']} is not a case of `sweep -order`")


def load(path: str) -> dict[str, dict[str, Case]]:
    """The cases of a file, by class and by name."""
    classes: dict[str, dict[str, Case]] = {}
    for keys in tomllib.loads(pathlib.Path(path).read_text())["kernel"]:
        classes.setdefault(keys["name"].split("_")[0], {})[keys["name"]] = parse(keys)
    return classes
