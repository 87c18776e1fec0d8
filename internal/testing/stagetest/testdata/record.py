"""Inputs and answers in the few bytes that a fixture keeps of them. arrays_test.go has the other side."""
import math
import zlib
from dataclasses import dataclass
from typing import Any

import numpy as np

SUMS = 61


@dataclass
class Formula:
    """An array whose elements are scale times an integer from low to high, picked by a hash of their index."""

    dtype: np.dtype
    shape: tuple[int, ...]
    seed: int
    low: int
    high: int
    scale: float = 1

    def array(self) -> np.ndarray:
        h = np.arange(math.prod(self.shape), dtype=np.uint64) + np.uint64(self.seed << 32)
        for _ in range(2):
            h = (h ^ h >> 29) * np.uint64(0x9E3779B97F4A7C15)
        picked = (h >> 32).astype(np.int64) % (self.high - self.low + 1) + self.low
        return (picked * self.scale).astype(self.dtype).reshape(self.shape)


def operand(name: str, value: Formula | int | float) -> dict[str, Any]:
    if not isinstance(value, Formula):
        return {"Name": name, "Int" if isinstance(value, int) else "Float": value}
    return dict(Name=name, Type=value.dtype.name, Shape=value.shape, Seed=value.seed, Low=value.low, High=value.high,
                Scale=value.scale)


def answer(want: np.ndarray, precise: np.ndarray, slack: float) -> dict[str, Any]:
    """With no slack, a digest of want. Otherwise sums of precise, to which every element adds."""
    kept: dict[str, Any] = dict(Type=want.dtype.name, Shape=want.shape)
    if not slack:
        unsigned_zeros = want + 0 if want.dtype.kind == "f" else want
        return kept | dict(Digest=zlib.crc32(unsigned_zeros.tobytes()))
    sums = np.bincount(np.arange(want.size) % SUMS, precise.ravel().astype(np.float64))
    slack *= math.sqrt(math.ceil(want.size / SUMS))
    digits = 3 - math.floor(math.log10(slack))
    return kept | dict(Sums=[round(s, digits) for s in sums.tolist()], Slack=round(slack, digits))
