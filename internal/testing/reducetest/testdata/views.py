"""Views that run backwards or overlap, and a digest of what each kernel of views_test.go gives on them."""
import math
from collections.abc import Iterator

import numpy as np

from values import digest, merged, steps

# A type, a shape, strides, and how many elements lie before the lowest.
REVERSED = [
    ("float32", [70, 1024], [1024, -1], 0),
    ("float32", [70, 1001], [1001, -1], 0),  # each row is aligned otherwise
    ("float32", [70, 1001], [-1001, -1], 2),
    ("float32", [70, 1001], [1002, -1], 1),
    ("float32", [3, 100_003], [100_003, -1], 0),
    ("float16", [9, 333], [333, -1], 0),
    ("float16", [9, 64], [64, -1], 0),
]
# Likewise, and how many of the last axes a window has.
WINDOWS = [
    ("float32", [1001, 3], [1, 1], 1, 1),
    ("float32", [7, 3], [1, 1], 0, 1),
    ("float32", [5, 999, 15], [1100, 1, 1], 0, 1),
    ("float32", [40_002, 67], [1, 1], 0, 1),
    ("float32", [8, 9, 10, 3, 3], [900, 60, 2, 30, 1], 0, 2),
    ("float16", [67, 50, 7, 7], [100, 1, 100, 1], 3, 2),
]


def view(dtype: str, shape: list[int], strides: list[int], skip: int) -> tuple[dict, np.ndarray]:
    reaches = [(size - 1) * stride for size, stride in zip(shape, strides)]
    offset, size = skip - sum(min(reach, 0) for reach in reaches), skip + 1 + sum(map(abs, reaches))
    flat = steps(0, size)
    x = np.lib.stride_tricks.as_strided(flat[offset:], shape, [stride * flat.itemsize for stride in strides])
    return {"dtype": dtype, "size": size, "shape": shape, "strides": strides, "offset": offset}, x


def cases() -> Iterator[dict]:
    for layout in REVERSED:
        case, x = view(*layout)
        yield case | {"axes": [1], "want": digest(x.cumsum(1), x.argmax(1))}
    for *layout, rank in WINDOWS:
        case, x = view(*layout)
        axes = list(range(x.ndim - rank, x.ndim))
        rows = merged(x, axes)
        weights = steps(1, math.prod(x.shape[-rank:]))
        total = ((rows - rows.max(-1, keepdims=True)) * weights).sum(-1)
        yield case | {"axes": axes, "isWindows": True, "want": digest(total, rows.argmax(-1))}
