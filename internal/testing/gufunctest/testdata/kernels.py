"""Describes kernels and their calls for calls_test.go, with what a Python function gives for each core."""
import math
import re
import zlib
from collections.abc import Callable
from typing import Any

import numpy as np

from operands import Array, Json, Operand, encode, spell

MOST_STORED = 240  # elements of a result

Reference = Callable[..., Any]
Cores = dict[str, list[str]]  # the core dimensions of each argument


def parse(signature: str) -> tuple[Cores, Cores]:
    """Returns the inputs and the outputs."""
    parts = [part.strip() for part in signature.split(";")]
    notation = parts.pop(0) if parts[0].startswith("(") else None
    sides = []
    for i, side in enumerate(parts[0].split("->")):
        args = re.findall(r"(\w+)(?:\[(.*?)\])?\s*(?:,|$)", side)
        dims = re.findall(r"\((.*?)\)", notation.split("->")[i]) if notation else [dims for _, dims in args]
        sides.append({name: re.findall(r"(?:\(.*?\)|[^,(])+", text.replace(" ", "")) for (name, _), text in zip(args, dims, strict=True)})
    return sides[0], sides[1]


def answer(x: Array, tolerance: float) -> Json:
    """Stores a result. Of a large one it keeps some elements and, if the bits must match, a digest."""
    if x.dtype.kind in "fc":
        x = np.asarray(x + 0)  # the sign of a sum of zeros depends on how the sum starts
        assert np.isfinite(x).all()
    else:
        tolerance = 0
    every = 1 if x.size <= MOST_STORED else math.ceil(x.size / (MOST_STORED if tolerance else 60)) | 1
    stored = encode(x.ravel()[::every]) | {"shape": x.shape, "every": every}
    return stored | ({"tolerance": tolerance} if tolerance else {"digest": zlib.crc32(x.tobytes())})


class Kernel:
    """Calling a Kernel records that call.

    The reference takes a copy of each input's core, and by name the sizes that only outputs have.
    """

    def __init__(self, name: str, signature: str, body: str, reference: Reference, tolerance: float) -> None:
        self.inputs, self.outputs = parse(signature)
        self.reference, self.tolerance = reference, tolerance
        self.stored: Json = {"name": name, "signature": signature, "body": body, "calls": []}

    def __call__(self, *operands: Operand | float, axis: tuple[int, ...] = (), dims: dict[str, int] | None = None, **given: Operand) -> None:
        named = dict(zip(self.inputs, operands, strict=True)) | given
        values = {name: x.of(x.base) if isinstance(x, Operand) else x for name, x in named.items()}
        sizes = dict(dims or {})
        for name in given:
            for dim, size in zip(reversed(self.outputs[name]), reversed(values[name].shape)):
                if not dim.isdigit() and not any(dim in core for core in self.inputs.values()):
                    sizes[dim] = size

        bases = list({id(x.base): x for x in named.values() if isinstance(x, Operand)}.values())
        places = {id(x.base): i for i, x in enumerate(bases)}
        results, written = [], {}
        for name, result in zip(self.outputs, self.results(values, axis, sizes), strict=True):
            if name in named:
                x = named[name]
                view = x.of(written.setdefault(places[id(x.base)], x.base.copy()))
                np.copyto(view, result)
                result = view
            results.append(answer(result, self.tolerance))

        def describe(name: str, x: Operand | float) -> Json:
            if not isinstance(x, Operand):
                return {type(x).__name__: x}
            return {"name": name if name in given else "", "array": places[id(x.base)], "index": spell(x.index), "axes": x.axes, "shape": x.shape}

        options = [f"{k}={v}" for k, v in (given | (dims or {})).items()] + [f"axis={spell(axis)}"] * bool(axis)
        self.stored["calls"].append({
            "name": ",".join([*map(str, operands), *options]),
            "arrays": [x.stored for x in bases],
            "operands": [describe(name, x) for name, x in named.items()],
            "axes": axis or None,
            "dims": dims,
            "want": results,
            "written": {i: answer(x, self.tolerance) for i, x in written.items()},
        })

    def results(self, values: dict[str, Any], axis: tuple[int, ...], sizes: dict[str, int]) -> list[Array]:
        """Applies the reference to each core."""
        last = range(-len(axis), 0)
        arrays = {}
        for name, core in self.inputs.items():
            if isinstance(x := values[name], Array):
                x = np.moveaxis(x, axis, last) if core and x.ndim > len(core) else x
                arrays[name] = x, x.shape[: x.ndim - len(core)], x.shape[x.ndim - len(core) :]
        outer = np.broadcast_shapes(*(shape for _, shape, _ in arrays.values()))
        whole = {name: np.broadcast_to(x, outer + core) for name, (x, _, core) in arrays.items()}

        def apply(cores: dict[str, Any]) -> list[Array]:
            result = self.reference(*(cores.get(name, values[name]) for name in self.inputs), **sizes)
            return [np.asarray(x) for x in (result if isinstance(result, tuple) else [result])]

        rows = [apply({name: x[i].copy() for name, x in whole.items()}) for i in np.ndindex(outer)]
        # With no cores, one of ones gives the types and shapes.
        first = rows[0] if rows else apply({name: np.ones(core, x.dtype)[()] for name, (x, _, core) in arrays.items()})
        results = []
        for i, (like, core) in enumerate(zip(first, self.outputs.values(), strict=True)):
            assert like.ndim == len(core) and all(row[i].dtype == like.dtype for row in rows), self.stored["name"]
            x = np.array([row[i] for row in rows], like.dtype).reshape(outer + like.shape)
            results.append(np.moveaxis(x, last, axis) if core else x)
        return results


class Kernels:
    """Calling a Kernels adds a kernel to it."""

    def __init__(self) -> None:
        self.all: list[Json] = []

    def __call__(self, name: str, signature: str, body: str, reference: Reference, tolerance: float = 0) -> Kernel:
        k = Kernel(name, signature, body, reference, tolerance)
        self.all.append(k.stored)
        return k

    def like(self, signature: str, body: str, tolerance: float = 0) -> Callable[[Reference], Kernel]:
        """Is the same as a decorator, for a reference that needs statements."""
        return lambda reference: self(reference.__name__, signature, body, reference, tolerance)
