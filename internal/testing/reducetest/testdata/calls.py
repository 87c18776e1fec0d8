"""Describes a call for calls_test.go: its kernel, operands and options, and what NumPy gives."""
import itertools
import math

import numpy as np

from values import answer, encode, function, steps, view

seeds = itertools.count()


class Operand:
    """An array or a view of one. Within a call, views of one array share its memory."""

    def __init__(self, value, stored=None, index="...", transposed=False):
        self.base, self.stored, self.index, self.transposed = value, stored or encode(value), index, transposed
        self.value = view(value, index).T if transposed else view(value, index)

    def __call__(self, index="...", transposed=False):
        return Operand(self.base, self.stored, index, transposed)


def made(t, *shape, nans=()):
    """Returns an operand that the test makes from the same formula."""
    seed = next(seeds)
    x = steps(seed, math.prod(shape))
    x[list(nans)] = np.nan
    return Operand(x.reshape(shape).astype(t), {"type": np.dtype(t).name, "shape": shape, "seed": seed, "nans": nans})


def repeated(x, *shape):
    """Returns an operand that has the elements of x over and over."""
    return Operand(np.resize(x, shape), encode(x) | {"shape": shape})


def value_of(x):
    return x.value.copy("K") if isinstance(x, Operand) else x.copy("K") if isinstance(x, np.ndarray) else x


def call(name, kernel, operands, want, *, tolerance=0, least=0, thinned=True, strides=False, **options):
    """want is the results, or the kind of error. The CPU device compiles slowly, and runs only the thinned calls."""
    arrays = []

    def describe(x):
        if isinstance(x, (int, float)):
            return {type(x).__name__: x}
        x = x if isinstance(x, Operand) else Operand(np.asarray(x))
        if not any(stored is x.stored for stored in arrays):
            arrays.append(x.stored)
        return {"array": [stored is x.stored for stored in arrays].index(True), "index": x.index, "transposed": x.transposed}

    text = {"name": name, **kernel, "operands": list(map(describe, operands)), "thinned": thinned}
    for key, x in options.items():
        if key in ("out", "ddof"):
            text.setdefault("named", {})[key] = describe(x)
        elif key == "named":
            text[key] = {k: describe(v) for k, v in x.items()}
        elif key == "initial":
            text[key] = list(map(describe, x if isinstance(x, tuple) else [x]))
        elif key == "axis":
            text |= {"allAxes": True} if x is None else {"axes": np.atleast_1d(x).astype(int).tolist()}
        else:
            text[key] = describe(x) if key == "where" else x
    if isinstance(want, str):
        return text | {"arrays": arrays, "refused": want}
    answers = [answer(x, tolerance, least) for x in want]
    for stored, x in zip(answers, want if strides else []):
        stored["strides"] = [stride // x.itemsize for stride in x.strides]
    return text | {"arrays": arrays, "want": answers}


def ready(ufunc, x, *rest, method=None, note="", refused=None, **options):
    """Makes a call of a NumPy function or a ufunc's method, and describes it.

    Where NumPy raises, the kind of error follows from the exception's, unless refused names it.
    """
    f = getattr(getattr(np, ufunc), method) if method else function(ufunc)
    ours = {k: options.pop(k) for k in ("tolerance", "least", "thinned", "strides") if k in options}
    try:
        want = [np.asarray(f(*map(value_of, [x, *rest]), **{k: value_of(v) for k, v in options.items()}))]
    except (TypeError, ValueError, IndexError, OverflowError) as error:
        want = refused or ("type" if isinstance(error, (TypeError, OverflowError)) else "shape")
    v = np.asarray(value_of(x))
    shown = [f"{k}={x}" if np.isscalar(x) or k == "axis" else k for k, x in options.items()]
    name = " ".join(filter(None, [ufunc, method, f"{v.dtype}{list(v.shape)}", *shown, note]))
    return call(name, {"ufunc": ufunc, "method": method}, [x, *rest], want, **ours, **options)
