"""Calls of sum and its kin: on every type, on awkward values, and with each option."""
from math import inf, nan

import numpy as np

from calls import call, made, ready, repeated, value_of
from values import BF16, REDUCTIONS, SCANS, TYPES, function, in_float32

NAMES = [*REDUCTIONS, *SCANS]
N = 21  # a row that several threads share


def rows(name):
    """Rows with ties, extremes, infinities and NaNs, whose sums and products do not depend on the order."""
    t, rng = BF16 if name == "bfloat16" else np.dtype(name), np.random.default_rng(TYPES.index(name))
    if t.kind == "b":
        return rng.random((4, N)) < [[0.5], [0.1], [0], [1]]
    if t.kind in "iu":
        info = np.iinfo(t)
        wide = rng.integers(info.min, info.max, N, t, endpoint=True) | 1
        return np.array([wide, rng.integers(0, 3, N), [info.max] * N, [info.min] * N], t)
    x = rng.choice([1, -1, 2, 0.5, -0.25, 4], (6, N))
    x[1, [5, 17]], x[2, [3, 20]], x[3, [0, 9]], x[4], x[5] = nan, inf, (inf, -inf), -inf, -0.0
    if t.kind != "c":
        return x.astype(t)
    z = x[[0, 1, 0, 5]] + 1j * rng.choice([0, 1, -1], (4, N)) * [[1], [1], [1], [0]]
    z.imag[2, 7] = nan
    return z.astype(t)


def on_every_type():
    for t in TYPES:
        x, calls = rows(t), []
        kind = x.dtype.kind
        for name in NAMES:
            want, slack = in_float32(lambda held: function(name)(held, axis=1), x), {}
            # Large integers are rounded on the way to their mean, and complex results are judged by their modulus.
            if name in ("var", "std") or name == "mean" and kind in "iuc" or name.endswith("prod") and kind == "c":
                slack["tolerance"] = 1e-14 if want.real.dtype == "d" else 2e-6
            if kind in "iu":  # NumPy's own mean of equal numbers may be an ulp from them
                slack["least"] = float(x.max()) ** (1 + (name == "var")) / 10
            calls.append(call(f"{name} {t}", {"ufunc": name}, [x], [want], axis=1, thinned=False, **slack))
        yield from calls
        # One compile serves for them all.
        outputs = ", ".join(f"r_{name}" + "[n]" * (name in SCANS) for name in NAMES)
        kernel = {"args": f"x[n] -> {outputs}", "body": "; ".join(f"r_{name} = {name}(x)" for name in NAMES)}
        yield call(f"all at once {t}", kernel, [x], []) | {"want": [c["want"][0] for c in calls]}


def empty_axes():
    for name in NAMES:
        for shape, axis in ((0, 5), 0), ((0, 5), 1), ((2, 0, 3), None):
            yield ready(name, np.zeros(shape, "f"), axis=axis, note="empty")
    yield ready("max", np.zeros((0, 0), "f"), axis=1)
    yield ready("max", np.zeros((3, 0), "f"), axis=1, initial=2.5)
    yield ready("sum", np.zeros((2, 0, 3), "f"), axis=(0, 1), keepdims=True)
    for name in "sum", "argmax", "var", "cumsum":
        yield ready(name, np.array(2.5, "f"), thinned=name.endswith("sum"))
    for axis in 2, -3, (0, 0), (1, -1):
        yield ready("sum", made("f", 3, 4), axis=axis)


def late_nans():
    """The first NaN wins, whichever thread, warp or block comes upon it."""
    for n, places in (300, [299]), (300, [140, 141, 290]), (70000, [69999]), (70000, [33000, 50000]):
        x = made("f", n, nans=places)
        for name in "argmax", "argmin", "max", "min":
            yield ready(name, x, note=f"NaN at {places}", thinned=name == "argmax")


def result_types():
    big = np.array([[100, 120, 127, -3], [-128, -100, 90, 1]], "b")
    yield ready("sum", big, axis=1, dtype="int8")
    yield ready("sum", big, axis=1, dtype="bool", thinned=False)
    yield ready("prod", big, axis=1, dtype="float32", tolerance=1e-6, thinned=False)
    yield ready("cumsum", big, axis=1, dtype="uint8")
    yield ready("cumprod", big, axis=1, dtype="int16", thinned=False)
    yield ready("sum", np.array([1.9, 2.9, -0.9, 7.5]), dtype="int32")
    yield ready("sum", np.array([2**24, 1, 1, 1], "f"), dtype="float64")
    yield ready("sum", np.array([2049, 0.5, 0.5], "f"), dtype="float16", thinned=False)
    yield ready("mean", big, axis=1, dtype="float32")
    yield ready("mean", big, axis=1, dtype="int16", thinned=False)
    yield ready("var", np.array([1e8, 1, 3, 7], "f"), dtype="float64", tolerance=1e-14, thinned=False)
    for name in "var", "std":
        yield call(f"{name} in an integer type", {"ufunc": name}, [big], "type", dtype="int32")


def given_outputs():
    x = made("f", 6, 37)
    yield ready("sum", x, axis=1, out=made("f", 12)("::-2"))
    yield ready("sum", x, axis=1, keepdims=True, out=made("f", 6, 1))
    yield ready("sum", np.array([2**24, 1, 1, 1], "f"), out=np.zeros((), "d"))
    yield ready("sum", np.array([100, 100, 100], "b"), out=np.zeros((), "h"), thinned=False)
    yield ready("sum", np.array([1.5, 1.75, 1.25], "f"), out=np.zeros((), "i"), thinned=False)
    yield ready("mean", made("i", 4, 5), axis=0, out=np.zeros(5, "f"), thinned=False)
    yield ready("argmax", x, axis=0, out=np.zeros(37, "i"), thinned=False)
    yield ready("any", x, axis=0, out=np.zeros(37, "f"), thinned=False)
    yield ready("cumsum", x, axis=0, out=made("f", 37, 6)(transposed=True))
    yield ready("cumsum", x(transposed=True), out=made("f", 444)("::2"), thinned=False)
    for shape in (5,), (6, 1), (2, 6):
        yield ready("sum", x, axis=1, out=np.zeros(shape, "f"), note=f"of {shape}")


def initial_and_where():
    rng = np.random.default_rng(2)
    for shape, axis, thinned in ((6, 37), 1, True), ((37, 6), 0, False), ((2, 70000), 1, False), ((20000, 3), 0, False):
        x, options = made("f", *shape), {"axis": axis, "thinned": thinned}
        mask = repeated(rng.random(222) < 0.5, *shape)
        if x.value.size == 222:
            mask = mask.value
            np.moveaxis(mask, axis, -1)[1] = False  # a core with no element left
        yield ready("sum", x, initial=100, **options)
        yield ready("max", x, initial=2.5, where=mask, **options)
        yield ready("mean", x, where=mask, **options)
        # Under a mask NumPy adds one term at a time, which in float32 loses four digits.
        want = [x.value.var(axis, "d", where=value_of(mask), ddof=1).astype("f")]
        yield call(f"var {list(shape)} under a mask", {"ufunc": "var"}, [x], want, where=mask, ddof=1, tolerance=4e-6, **options)
        options["thinned"] = False
        yield ready("sum", x, where=mask, **options)
        yield ready("min", x, initial=-2.5, **options)
    x = made("f", 4, 5)
    for name in "all", "any":
        yield ready(name, rng.random((30, 3)) < 0.5, axis=1, where=rng.random((30, 3)) < 0.5, thinned=False)
    yield ready("sum", x, axis=1, where=rng.random(5) < 0.5, note="along")
    yield ready("sum", x, axis=1, where=np.array([[True], [False], [True], [True]]), note="across", thinned=False)
    yield ready("sum", np.array([nan, 1, inf, 2], "f"), where=np.array([False, True, False, True]), thinned=False)
    yield ready("prod", made("b", 4, 5), axis=0, initial=-3, where=rng.random((4, 5)) < 0.5, thinned=False)
    yield ready("sum", made("i", 4, 5), initial=2.75, thinned=False)
    yield ready("max", np.arange(5, dtype="B"), initial=300)
    for t, initial in ("l", 2.0**63), ("l", -(2.0**63)), ("B", -1.0), ("B", -0.5), ("B", 255.9), ("B", 256.0), ("?", 300.0):
        yield ready("max", np.arange(5).astype(t), initial=initial, refused="type")
    yield ready("max", x, where=x.value > 0, refused="args")
    yield ready("sum", made("f", 3, 1), where=np.array([True, False, True]), note="that is wider")
    yield ready("sum", x, axis=0, where=np.ones((1, 4, 5), "?"), note="with more axes")
    starts = made("f", 4)
    yield call("sum from an array", {"ufunc": "sum"}, [x], [x.value.sum(1) + starts.value], axis=1, initial=starts)


def variances():
    x = made("f", 3, 5)
    for ddof in 0, 1, 2.5, 5, 9, -1:
        yield ready("var", x, axis=1, ddof=float(ddof), tolerance=2e-6)
    yield ready("std", made("i", 3, 5), axis=0, ddof=2, tolerance=1e-14, thinned=False)
    # The mean of squares less the square of the mean has no right digit here. NumPy's two passes lose some too.
    for t, mean, tolerance in ("f", 1e6, 2e-6), ("d", 1e15, 1e-14):
        for shape, axis in ((3, 500), 1), ((500, 3), 0), ((70000,), 0):
            x = repeated(made(t, 101).value + mean, *shape)
            want, thinned = [(x.value.astype("d") - mean).var(axis).astype(t)], t == "f" and shape[axis] == shape[-1]
            yield call(f"var {list(shape)} about {mean}", {"ufunc": "var"}, [x], want, axis=axis, tolerance=tolerance, thinned=thinned)


def memory_order():
    x = made("f", 3, 4, 5)
    for operand, note in (x, "C"), (x(transposed=True), "F"):
        yield ready("sum", operand, axis=1, strides=True, note=note)
        yield ready("cumsum", operand, axis=1, strides=True, note=note, thinned=note == "F")
    for order in "CF":
        want = [np.array(x.value.T.sum(1), order=order)]
        yield call(f"sum into order {order}", {"ufunc": "sum"}, [x(transposed=True)], want, axis=1, order=order, strides=True, thinned=order == "C")


def cases():
    for group in on_every_type, empty_axes, late_nans, result_types, given_outputs, initial_and_where, variances, memory_order:
        yield from group()
