"""Shapes of every class, and a digest of what each kernel of strategy_test.go gives on them."""
import math

import numpy as np

from values import along, digest, merged, scrambled, steps, view


def sizes(top):
    """The planner's thresholds are powers of two or three times one, and a vector has four floats."""
    return sorted({n for k in range(top + 1) for n in (2**k - 1, 2**k, 2**k + 1, 2**k + 4, 3 * 2**k)} - {0})


def shapes():
    def family(top, shape, axes, index="..."):
        return [(shape(n), index.format(n=n), axes) for n in sizes(top)]

    yield from family(21, lambda n: [n], [0])
    yield from family(16, lambda n: [3, n], [1])
    yield from family(11, lambda n: [260, n], [1])
    yield from family(12, lambda m: [m, 3], [1])
    yield from family(9, lambda m: [m, 36], [1])
    yield from family(16, lambda n: [3, n + -n % 4], [1], ":, :{n}")  # aligned rows that end inside a vector
    yield from family(16, lambda n: [n + 1], [0], "1:")
    yield from family(15, lambda n: [2, n], [1], ":, ::-1")

    yield from family(19, lambda n: [n, 3], [0])
    yield from family(15, lambda n: [n, 4], [0])
    yield from family(13, lambda n: [n, 36], [0])
    yield from family(11, lambda n: [n, 260], [0])
    yield from family(9, lambda n: [n, 1025], [0])
    yield from family(13, lambda m: [5, m], [0])
    yield from family(10, lambda m: [67, m], [0])
    yield from family(11, lambda n: [n, 33], [0], ":, 1:")

    yield from family(13, lambda n: [5, n, 12], [1])
    yield from family(13, lambda n: [n, 3, 20], [0, 2])
    yield from family(14, lambda n: [6, 3, n], [0, 2])
    yield from family(12, lambda n: [n, 3, 5, 4], [0, 2])

    # These have more chunks than a team has members.
    yield from [(shape, "...", [0]) for shape in ([2**23 + 1], [2**24 + 4], [2**21 + 4, 2], [2**22 + 1, 2], [2**23 - 1, 2])]
    # With cores enough to fill a GPU, teams stay small and take several turns.
    yield from [(shape, "...", [1]) for shape in ([2**15 + 1, 2**9 + 4], [2**12 + 1, 2**12 + 1], [2**8 + 1, 2**16 + 4])]
    yield from [(shape, "...", [0]) for shape in ([17, 2**20 + 1], [5, 2**22 + 4], [2**7 + 1, 2**17 + 4], [2**10 + 1, 2**14 + 4])]


def affine(a, b):
    """Solves q[i] = q[i-1]*a[i] + b[i] on the last axis, modulo 2^32, where an odd number has an inverse."""
    p = inverse = np.cumprod(a, -1, "I")
    for _ in range(4):  # Newton's method doubles the bits that are right, from three
        inverse = inverse * (2 - p * inverse)
    return p, p * np.cumsum(b * inverse, -1, "I")


def case(seed, shape, index, axes):
    def shaped(flat):
        return view(flat.reshape(shape), index)

    size, axis = math.prod(shape), tuple(axes)
    x, walk = shaped(steps(seed, size)), merged(shaped(np.cumsum(steps(seed, size))), axes)
    top = x.max(axis, keepdims=True)
    p, q = affine(merged(shaped(scrambled(seed, size) | 1), axes), merged(shaped(scrambled(seed + 1, size)), axes))
    want = {
        "sum": digest(x.sum(axis)),
        "argmax": digest(merged(x, axes).argmax(-1)),
        "cumsum": digest(along(lambda rows: rows.cumsum(-1), x, axes)),
        "passes": digest(x - top + (x * top).sum(axis, keepdims=True)),
        "drawdown": digest((np.maximum.accumulate(walk, -1) - walk).max(-1)),
        "reduce": digest(p[..., -1], q[..., -1]),
    }
    if len(axes) == 1:
        want["accumulate"] = digest(*(np.moveaxis(part, -1, axes[0]) for part in (p, q)))
    return {"shape": shape, "index": index, "axes": axes, "want": want}


def cases():
    return [case(seed, *shape) for seed, shape in enumerate(shapes())]
