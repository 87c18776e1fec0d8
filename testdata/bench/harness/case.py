"""A case of the sweep of sorts: its data, and the check of its results."""
import re
from typing import Any

import ml_dtypes
import numpy as np

from jobs.job import Array, Data, Inputs, Library

OPERAND = re.compile(r"(\w+)\[([\d,]+)\](?:\.below\((\d+)\))?(?:\.(ascending|descending)\((\d+)\))?")


def random_array(data: Data, operand: str) -> np.ndarray:
    """Data of the kind that an operand spells, though not with the bits that gpuelem would draw."""
    name, sizes, limit, direction, axis = OPERAND.fullmatch(operand).groups()
    dtype, shape = np.dtype(name), [int(size) for size in sizes.split(",")]
    if limit or dtype.kind == "b":
        a = data.rng.integers(0, int(limit or 2), shape)
    elif dtype.kind in "iu":
        a = data.rng.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype, endpoint=True)
    else:
        a = data.rng.standard_normal(shape, "f8" if dtype == np.float64 else "f4")
    if direction:
        a.sort(int(axis))
    if direction == "descending":
        a = np.flip(a, int(axis))
    return a.astype(dtype, order="C")


def typed(loaded: np.ndarray) -> np.ndarray:
    """A .npy file keeps only the size of a bfloat16."""
    return loaded.view(ml_dtypes.bfloat16) if loaded.dtype.kind == "V" else loaded


def widened(a: np.ndarray) -> np.ndarray:
    """NumPy is slow on the floats of two bytes."""
    return a.astype("f4") if a.dtype in (ml_dtypes.bfloat16, np.float16) else a


def expect(right: np.ndarray, what: str) -> None:
    if not right.all():
        raise ValueError(f"{int((~right).sum())} of {right.size} elements {what}")


def work(keys: dict[str, Any]) -> str:
    return keys.get("ufunc") or keys["body"].strip().removeprefix("out = ")


class Case:
    """An entry of the file, in the place of a Job. `numpy` runs on CuPy too."""

    pattern: str  # of the body. Its groups become attributes

    def __init__(self, keys: dict[str, Any], **groups: str):
        last_axis = OPERAND.fullmatch(keys["operands"]["x"])[2].count(",")
        self.keys, self.axis = keys, keys.get("axis", last_axis)
        vars(self).update(groups)

    def entry(self) -> dict[str, Any]:
        return {key: value for key, value in self.keys.items() if key not in ("name", "operands")}

    def note(self) -> str:
        settings = [f"{key}={value}" for key, value in self.keys.get("dim", {}).items()]
        settings += [f"axis={self.axis}"] if "axis" in self.keys else []
        return "  ".join([work(self.keys), *self.keys["operands"].values(), *settings])

    def outputs(self) -> list[str]:
        return ["out"]

    def inputs(self, data: Data) -> Inputs:
        return {name: random_array(data, operand) for name, operand in self.keys["operands"].items()}

    def part(self, a: Array, *bounds: int | None) -> Array:
        """A slice of each row."""
        return a[(slice(None),) * self.axis + (slice(*bounds),)]

    def types(self, element: np.dtype) -> list[np.dtype]:
        return [element]

    def answers(self, **inputs: np.ndarray) -> list[np.ndarray]:
        return [self.numpy(np, **inputs)]

    def check(self, _: Library, inputs: Inputs, results: list[np.ndarray]) -> None:
        """Raises unless the results have NumPy's types, shapes and values."""
        element, results = inputs["x"].dtype, [typed(a) for a in results]
        for name, got, want in zip(self.outputs(), results, self.types(element), strict=True):
            if got.dtype != want:
                raise ValueError(f"{name} is {got.dtype}, not {want}")
        self.compare({name: widened(a) for name, a in inputs.items()}, [widened(a) for a in results], element)

    def compare(self, inputs: Inputs, results: list[np.ndarray], element: np.dtype) -> None:
        for name, got, want in zip(self.outputs(), results, self.answers(**inputs), strict=True):
            if got.shape != want.shape:
                raise ValueError(f"{name} has the shape {got.shape}, not {want.shape}")
            expect(self.agree(got, want, element), f"of {name} are wrong")

    def agree(self, got: np.ndarray, want: np.ndarray, element: np.dtype) -> np.ndarray:
        return got == want
