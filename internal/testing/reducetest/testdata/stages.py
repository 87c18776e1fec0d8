"""A digest of what each body of stages_test.go gives. Every sum is of small integers, and so exact."""
from collections.abc import Callable, Iterator
from math import prod

import numpy as np

from values import digest, steps

Results = tuple[np.ndarray, ...]


def gradient(x: np.ndarray, w: np.ndarray) -> Results:
    y = x * w - x.max(-1, keepdims=True)
    return y, (y * x).sum(-2), y.max(-2)


def margins(x: np.ndarray, _: np.ndarray) -> Results:
    return x.sum(-1), x.sum(-2)


def counts(x: np.ndarray, _: np.ndarray) -> Results:
    return x.argmax(-1), (x > 2).sum(-2), (x > 5).any(-2)


def planes(x: np.ndarray, _: np.ndarray) -> Results:
    return x[:, 1:].sum(2), x[:, 1:].sum((0, 1))


def masked(x: np.ndarray, _: np.ndarray) -> Results:
    rows, n = x.shape
    return (np.where(np.arange(n) <= np.arange(rows)[:, None] % n, x, 0).sum(1),)


def rolled(x: np.ndarray, _: np.ndarray) -> Results:
    return (((np.roll(x, 1, 1) - x) ** 2).sum(1),)


def padded(x: np.ndarray, _: np.ndarray) -> Results:
    return (np.lib.stride_tricks.sliding_window_view(np.pad(x, 4), (9, 9)).max((2, 3)),)


def picked(x: np.ndarray, _: np.ndarray) -> Results:
    return (x[np.arange(len(x)) * 7 % len(x)].sum(0),)


def centred(x: np.ndarray, _: np.ndarray) -> Results:
    return (x - x.max(0),)


# A body, a type, a shape, and a word in the name of one of its variants.
CASES: list[tuple[Callable[..., Results], str, list[int], str]] = [
    (gradient, "float32", [700, 1001], "folded-rows"),  # each row is aligned otherwise
    (margins, "float32", [9001, 64], "folded-rows"),  # a warp has several rows
    (gradient, "float32", [70, 4096], "folded-rows"),
    (gradient, "float32", [21, 16384], "folded-rows"),  # the weights are loaded again for each pass
    (gradient, "float32", [3, 200, 1001], "folded-rows"),
    (gradient, "float32", [300, 16, 256], "folded-rows"),  # one block has a whole batch
    (gradient, "float16", [900, 333], "folded-rows"),
    (counts, "int8", [2000, 520], "folded-rows"),
    (planes, "float32", [40, 51, 301], "folded-rows"),  # the rows are not evenly spaced
    (margins, "float32", [12, 40_000], "columns"),  # the rows are too long
    (masked, "float32", [700, 1024], "-rows"),
    (masked, "float32", [20_000, 37], "tiled-cores"),
    (rolled, "float32", [700, 1001], "-rows"),
    (padded, "float32", [601, 503], "window-rows"),
    (picked, "float32", [3001, 130], "-columns"),
    (centred, "float32", [9001, 256], "-columns"),
]


def cases() -> Iterator[dict]:
    for body, dtype, shape, variant in CASES:
        x, w = steps(0, prod(shape)).reshape(shape), steps(1, shape[-1])
        want = digest(*body(x, w))
        yield {"body": body.__name__, "dtype": dtype, "shape": shape, "variant": variant, "want": want}
