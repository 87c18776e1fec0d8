"""The arrays that both sides make from one formula, and views of them. See operands_test.go."""
import base64
import dataclasses
import math
import zlib
from typing import Any, Self

import numpy as np

Array = np.ndarray
Json = dict[str, Any]


def encode(x: Array) -> Json:
    return {"type": x.dtype.name, "shape": x.shape, "data": base64.b64encode(x.tobytes()).decode()}


def spell(index: Any) -> str:
    """Returns an index as it is written between brackets."""
    if isinstance(index, tuple):
        return ",".join(map(spell, index))
    if isinstance(index, slice):
        return ":".join("" if part is None else str(part) for part in (index.start, index.stop, index.step)).removesuffix(":")
    return "..." if index is ... else str(index)


@dataclasses.dataclass(frozen=True, eq=False)
class Operand:
    """An array that is indexed, then transposed, then broadcast. Views of one array share its memory."""

    base: Array
    stored: Json
    index: Any = ...
    axes: tuple[int, ...] | None = None
    shape: tuple[int, ...] | None = None

    def __getitem__(self, index: Any) -> Self:
        return dataclasses.replace(self, index=index)

    def transpose(self, *axes: int) -> Self:
        return dataclasses.replace(self, axes=axes)

    def broadcast_to(self, *shape: int) -> Self:
        return dataclasses.replace(self, shape=shape)

    def of(self, base: Array) -> Array:
        """Returns the same view of another array."""
        x = base[self.index].transpose(self.axes) if self.axes else base[self.index]
        return np.broadcast_to(x, self.shape) if self.shape else x

    def __str__(self) -> str:
        text = f"{self.base.dtype}({'x'.join(map(str, self.base.shape))})"
        text += "" if self.index is ... else f"[{spell(self.index)}]"
        return text + ".transposed" * bool(self.axes) + ".broadcast" * bool(self.shape)


def array(t: str, *shape: int, low: int = -9, high: int = 9, scale: float = 1, seed: int = 0) -> Operand:
    """Returns scrambled integers from low to high, times scale. Unscaled, their sums are exact in any order.

    The seed follows from the arguments, so that a new call changes no other's answer.
    """
    seed = zlib.crc32(repr((t, shape, seed)).encode())
    parts = 2 if np.dtype(t).kind == "c" else 1
    h = (np.arange(parts * math.prod(shape), dtype="I") + np.uint32(seed)) * np.uint32(0x9E3779B1)
    h = (h ^ h >> 15) * np.uint32(0x85EBCA6B)
    x = (low + ((h ^ h >> 13) % (high - low + 1)).astype("d")) * scale
    base = (x.view("D") if parts == 2 else x).reshape(shape).astype(t)
    return Operand(base, {"type": base.dtype.name, "shape": shape, "seed": seed, "low": low, "high": high, "scale": scale})


def literal(values: Any, t: str) -> Operand:
    """Returns an operand whose elements are stored."""
    base = np.array(values, t)
    return Operand(base, encode(base))
