"""Calls of reduce, accumulate and reduceat, on NumPy's ufuncs and on kernels of a user's own."""
import functools
import itertools

import numpy as np

from calls import Operand, call, made, ready, repeated
from result_types import BINARY, METHODS

INEXACT = "arctan2 float_power hypot logaddexp logaddexp2 power".split()
INDICES = np.array([0, 4, 4, 2, 8, 3])  # a run, an empty one, one that goes back, and one to the end
UNEVEN = np.cumsum([0, 3000, *[2] * 150, 700, *[1] * 140, 90, 3], dtype="h")  # a few runs far longer than the mean


def operand(name, t, rng):
    if t == "?":
        return rng.random((3, 9)) < [[0.5], [0.9], [0.1]]
    if name in ("power", "float_power"):
        return rng.choice([1, 2, 3] if t == "i" else [0.5, 1, 1.25], (3, 9)).astype(t)
    if t == "i":
        x = rng.integers(1, 4, (3, 9)) * (6 if name in ("gcd", "lcm", "remainder", "fmod") else 1)
        x[:, 0] = 123456, -789012, 30
        return x.astype(t)
    x = rng.choice([0.5, -1.5, 2, 3, -4, 7], (3, 9)).astype(t)
    x[:, 0] = 1234.5, -77, 0
    x[2, 5] = np.nan
    return x


def of_every_ufunc():
    rng = np.random.default_rng(3)
    for i, name in enumerate(BINARY):
        f = getattr(np, name)
        types = [t for t in "fi?" if f"{t}{t}->{t}" in f.types or name.startswith("logical")][:2]
        for (j, t), (k, method) in itertools.product(enumerate(types), enumerate(METHODS)):
            rest, tolerance = [INDICES] * (method == "reduceat"), 2e-5 * (name in INEXACT)
            thinned = (j, k) == (i % len(types), i % 3)
            yield ready(name, operand(name, t, rng), *rest, method=method, axis=1, tolerance=tolerance, thinned=thinned)
        if not types:
            yield ready(name, operand(name, "f", rng), method="reduce", axis=1, tolerance=1e-13, refused="args" if f.nout > 1 else "type")


def with_options():
    x, mask = made("i", 4, 3, 5), made("f", 3, 5).value > 0
    yield ready("add", x, method="reduce")
    yield ready("add", x, method="accumulate", thinned=False)
    yield ready("maximum", x, method="reduce", axis=(0, -1), keepdims=True, thinned=False)
    yield ready("bitwise_xor", x, method="reduce", axis=None, thinned=False)
    yield ready("add", x, method="reduce", axis=(), thinned=False)
    yield ready("subtract", x, method="reduce", axis=2, initial=100, where=mask)
    yield ready("subtract", x("::-1"), method="reduce", note="reversed")
    yield ready("subtract", x, method="accumulate", axis=1, dtype="int8", out=made("d", 4, 3, 5), thinned=False)
    yield ready("multiply", x, method="reduce", dtype="float32", initial=0.5, thinned=False)
    yield ready("bitwise_and", x, method="reduce", axis=1, where=mask, thinned=False)
    yield ready("divide", x, method="reduce", axis=1, thinned=False)
    yield ready("subtract", x, method="reduce", axis=(0, 1))
    yield ready("subtract", x, method="reduce", axis=None)
    yield ready("subtract", x, method="reduce", where=mask, refused="args")
    yield ready("add", x, method="accumulate", axis=(0, 1))
    yield ready("add", np.array(3), method="accumulate", refused="shape")
    for name in "logical_and logical_xor bitwise_and gcd hypot logaddexp subtract minimum fmax".split():
        t = "f" if name in INEXACT else "h"
        yield ready(name, np.zeros((0, 2), t), method="reduce", thinned=name in ("bitwise_and", "subtract", "minimum", "fmax"))
    yield ready("subtract", np.zeros((0, 2), "f"), method="accumulate")
    for name in "gcd", "hypot":  # the identity is joined to a lone element too
        yield ready(name, np.array([[-4, 6]], "f" if name == "hypot" else "h"), method="reduce", thinned=False)
    # Floats that are subtracted in any other order round differently.
    tenths = np.arange(1, 98, dtype="f") / 10
    yield ready("subtract", repeated(tenths, 2, 3000), method="accumulate", axis=1)
    yield ready("subtract", repeated(tenths, 2000, 3), method="reduce", thinned=False)


def runs():
    x = made("f", 9, 4, 9)
    for axis in 0, -1:
        yield ready("add", x, INDICES, method="reduceat", axis=axis)
    yield ready("add", x("::-1", transposed=True), INDICES, method="reduceat", axis=2, note="of a view")
    yield ready("maximum", x("::-1"), INDICES, method="reduceat", note="reversed", thinned=False)
    yield ready("add", x, np.array([3]), method="reduceat", axis=1)
    yield ready("add", x, np.zeros(0, "l"), method="reduceat", note="at nothing")
    yield ready("add", x, INDICES.astype("B"), method="reduceat", dtype="float64", thinned=False)
    yield ready("add", x, Operand(INDICES)("::-2"), method="reduceat", note="at a view")
    yield ready("add", x, INDICES, method="reduceat", out=made("f", 9, 4, 6)(transposed=True))
    yield ready("add", made("f", 200000), np.array([0, 1, 70000, 69999, 70001, 199999]), method="reduceat")
    yield ready("add", made("f", 30000, 3), np.array([5, 29000]), method="reduceat")
    yield ready("add", made("f", 3000), np.arange(0, 3000, 7), method="reduceat")
    for shape, count in ((1200000,), 150001), ((9000,), 1500), ((20000, 5), 3000), ((9000, 70), 1200):
        yield ready("add", made("f", *shape), repeated(INDICES, count), method="reduceat", note="with a long last run")
    for shape, axis in ((3, 5000), 1), ((5000, 3), 0):
        yield ready("add", made("f", *shape), repeated(UNEVEN, 900), method="reduceat", axis=axis, note="with runs of all lengths")
    for index in 9, -1:
        yield ready("add", x, np.array([0, index]), method="reduceat", note=f"at {index}", refused="fault")
    yield ready("add", x, np.array([0.0, 2.0]), method="reduceat", note="at floats")


def folded(step, method, parts, initial=None, indices=None):
    """Folds the rows of some arrays from the left, in Python."""

    def join(a, b):
        return step(*a, *b)

    def fold(row):
        if method == "accumulate":
            return list(itertools.accumulate(row, join))
        if method == "reduce":
            return functools.reduce(join, row, *[initial] * bool(initial))
        return [functools.reduce(join, row[i : max(j, i + 1)]) for i, j in zip(indices, [*indices[1:], len(row)])]

    return list(np.moveaxis(np.array([fold(list(zip(*row))) for row in zip(*np.broadcast_arrays(*parts))]), -1, 0))


def compose(a, b, c, d):
    return a * c, b * c + d


def of_kernels():
    digits = {"args": "a, b -> out", "body": "out = 3*a + b"}
    affine = {"args": "a, b, c, d -> p, q", "body": "p = a*c; q = b*c + d"}
    for method, n in itertools.product(METHODS, [9, 700]):
        x, y, rest = made("i", 3, n), made("i", n), [INDICES] * (method == "reduceat")
        want = folded(lambda a, b: (3 * a + b,), method, [x.value], indices=INDICES)
        yield call(f"digits {method} {n}", digits | {"method": method}, [x, *rest], want, axis=1, thinned=n == 700)
        odd = np.resize(x.value[0, :9] | 1, (3, n))
        want = folded(compose, method, [odd, y.value], indices=INDICES)
        for associative in False, True:
            kernel = affine | {"method": method, "associative": associative}
            thinned = (method, n, associative) in (("reduceat", 700, True), ("accumulate", 9, False))
            yield call(f"affine {method} {n} associative={associative}", kernel, [odd, y, *rest], want, axis=-1, thinned=thinned)

    a, b, indices = repeated(odd[0, :9], 2, 5000), made("i", 5000), repeated(UNEVEN, 900)
    want = folded(compose, "reduceat", [a.value, b.value], indices=indices.value.tolist())
    yield call("affine on runs of all lengths", affine | {"method": "reduceat", "associative": True}, [a, b, indices], want, axis=1)

    parallel = affine | {"method": "reduce", "associative": True}
    want = folded(compose, "reduce", [odd, y.value], initial=(np.int32(5), np.int32(-7)))
    yield call("affine from initial values", parallel, [odd, y], want, axis=1, initial=(5, -7))
    want = folded(compose, "reduce", [odd[:, ::-1], y.value[::-1]])
    yield call("affine backwards", parallel, [Operand(odd)(":, ::-1"), y("::-1")], want, axis=1, thinned=False)
    mask = np.arange(700) % 5 < 3
    want = folded(compose, "reduce", [odd[:, mask], y.value[mask]], initial=(np.int32(1), np.int32(0)))
    yield call("affine under a mask", parallel, [odd, y], want, axis=1, initial=(1, 0), where=mask, thinned=False)
    yield call("affine of nothing", affine | {"method": "reduce"}, [np.zeros(0, "i")] * 2, "shape")

    welford = {
        "args": "na, ma, sa, nb, mb, sb -> n, m, s",
        "body": "n = na + nb; d = mb - ma; m = ma + d*nb/n; s = sa + sb + d*d*na*nb/n",
        "associative": True,
    }
    for shape, axis in ((3, 300), 1), ((300, 3), 0), ((70000,), 0):
        x = made("d", *shape)
        v, count = x.value, np.full(shape, shape[axis])
        want = [count.max(axis), v.mean(axis), v.var(axis) * shape[axis]]
        yield call(f"Welford {shape}", welford | {"method": "reduce"}, [1, x, 0], want, axis=axis, tolerance=1e-12, least=1, thinned=axis == 1)
    x = made("d", 100)
    want = [np.arange(1, 101), *(np.array([f(x.value[: i + 1]) for i in range(100)]) for f in (np.mean, lambda v: v.var() * len(v)))]
    yield call("running Welford", welford | {"method": "accumulate"}, [1, x, 0], want, tolerance=1e-12, least=1, thinned=False)


def cases():
    for group in of_every_ufunc, with_options, runs, of_kernels:
        yield from group()
