"""The prelude's reductions in bodies, and the methods of ufuncs. An expression means the same in Python."""
from typing import Any

import numpy as np
from scipy import special

from cases import Case, floats, integers, kernel

NAMES = {
    **vars(np), "norm": np.linalg.norm, "true": True, "false": False,
    "logsumexp": special.logsumexp, "softmax": special.softmax, "log_softmax": special.log_softmax,
}
nan, inf = np.nan, np.inf
cases: list[Case] = []


def expressions(name: str, kind: str, inputs: str, outputs: dict[str, str], *calls: Case) -> None:
    """Makes one kernel with an output for each expression, whose value in the dictionary is its dimensions."""
    names = list(calls[0])

    def evaluate(*operands: Any) -> tuple[Any, ...]:
        return tuple(eval(text, {**NAMES, **dict(zip(names, operands))}) for text in outputs)

    signature = inputs + " -> " + ", ".join(f"r{i}{dims}" for i, dims in enumerate(outputs.values()))
    body = "\n".join(f"r{i} = {text}" for i, text in enumerate(outputs))
    cases.append(kernel(name, kind, signature, body, evaluate, *calls))


def numbers(texts: str, dims: str = "") -> dict[str, str]:
    return {text.strip(): dims for text in texts.split(";")}


EDGES = np.array([
    [1, 2, 3, 4], [0, -40, -50, -60], [nan, 1, -2, 0], [inf, 1, 2, 3], [-inf, -inf, -inf, -inf], [inf, -inf, 0, 0],
    [nan, nan, nan, nan], [800, 800, -800, 799], [0, 0, 0, 0], [nan, nan, nan, 5], [nan, inf, nan, inf],
])
TAME = floats(6, 4)
COMPLEX = np.where(TAME > 1, nan, TAME + 1j * floats(6, 4))
SMALL = integers(-4, 5, 6, 4)
TYPES = [{"x": x} for x in (EDGES, TAME.astype("float16"), SMALL.astype("int16"), COMPLEX)]

expressions("norms of a row", "reduce", "x[n]", numbers("""norm(x); norm(x, 1); norm(x, 2, 0); norm(x, 0); norm(x, inf);
    norm(x, -inf); norm(x, 3); norm(x, ord=-1.5, axis=-1); ptp(x.real); count_nonzero(x); average(x)"""), *TYPES)
expressions("exponentials of a row", "reduce", "x[n]",
            numbers("logsumexp(x); logsumexp(x, 0)")
            | numbers("softmax(x); softmax(x, axis=-1); log_softmax(x)", "[n]"),
            *TYPES[:3], {"x": TAME + 1j * floats(6, 4)})
expressions("a row with NaNs", "reduce", "x[n]", numbers("""nansum(x); nanprod(x); nanmean(x); nanvar(x);
    nanstd(x, ddof=1); nanvar(x, ddof=4); nanmin(x); nanmax(x);
    nanmax(x, initial=2, where=x != 3); nansum(x, where=x != 1, initial=5)""")
            | numbers("nancumsum(x); nancumprod(x)", "[n]"), *TYPES)
expressions("bools", "reduce", "x[n]", numbers("""norm(x); norm(x, inf); logsumexp(x); average(x); count_nonzero(x);
    nansum(x); nanmean(x); nanmin(x); nanargmax(x); nanvar(x, ddof=1); array_equal(x, x)"""), {"x": SMALL > 0})
expressions("empty rows", "reduce", "x[n]", numbers("""norm(x); norm(x, inf); norm(x, -1); logsumexp(x); average(x);
    count_nonzero(x); nansum(x); nanprod(x); nanmean(x); nanvar(x); allclose(x, x); array_equal(x, x)"""),
            {"x": np.zeros((2, 0))})
expressions("places that leave out NaNs", "reduce", "x[n]", numbers("nanargmin(x); nanargmax(x)"),
            {"x": np.delete(EDGES, 6, axis=0)}, {"x": SMALL}, {"x": COMPLEX})
expressions("an ord that is an operand", "reduce", "x[n], p", numbers("norm(x, p)"),
            {"x": floats(7, 5), "p": np.array([0, 1, 2, 3, inf, -inf, -0.5])})

PAIRS = numbers("""average(x, weights=w); logsumexp(x, b=w); allclose(x, w); allclose(x, w, atol=2, equal_nan=true);
    array_equal(x, w); array_equal(x, w, equal_nan=true); allclose(x.sum(), w.sum())""")
WEIGHTS = np.where(np.arange(11)[:, None] % 2 == 0, EDGES + (EDGES == 0).all(1)[:, None], [0, 1, 2, 0.5])
expressions("two rows", "reduce", "x[n], w[n]", PAIRS,
            {"x": EDGES, "w": WEIGHTS},
            {"x": SMALL.astype("int8") * 30, "w": abs(SMALL).astype("int8") * 30 + 1},
            {"x": TAME.astype("float32"), "w": abs(SMALL) + 1})

MATRICES = floats(3, 4, 5)
HOLES = np.where(floats(3, 4, 5) > 1, nan, MATRICES)
expressions("whole matrices", "reduce", "a[m,n]",
            numbers("norm(a); norm(a, 'fro'); logsumexp(a); nanmean(a); nanargmax(a); nanmin(a)")
            | {"softmax(a)": "[m,n]"},
            {"a": MATRICES}, {"a": HOLES})
expressions("norms of a matrix", "", "a[m,n]",
            numbers("norm(a, 1); norm(a, -1); norm(a, inf); norm(a, -inf); norm(a, 1, (1, 0)); norm(a, 'fro', (0, 1))")
            | numbers("norm(a, axis=1); norm(a, 3, -1)", "[m]") | {"norm(a, inf, 0, true)": "[1,n]"}
            | numbers("norm(a, keepdims=true); norm(a, 1, keepdims=true)", "[1,1]"),
            {"a": MATRICES}, {"a": integers(-100, 100, 2, 3, 2, dtype="int8")})
expressions("axes of a matrix", "", "a[m,n], w[m]",
            numbers("""logsumexp(a, axis=0); average(a, 0, w); average(a, axis=-2, weights=a*a); ptp(a, 0);
                nanmax(a, axis=0); count_nonzero(a > 0, 0); nanstd(a, 0, ddof=1); nanargmin(a, 0);
                logsumexp(a, 0, w[:, None]**2)""", "[n]")
            | numbers("logsumexp(a, 1, keepdims=true); nanmean(a, 1, keepdims=true)", "[m,1]")
            | numbers("softmax(a, 0); log_softmax(a, axis=1); softmax(a, (0, 1)); nancumsum(a, 1)", "[m,n]")
            | {"nancumprod(a)": "[m*n]"} | numbers("array_equal(a, w); array_equal(a[0], w); array_equal(a, a.T.T)"),
            {"a": MATRICES, "w": floats(3, 4)}, {"a": HOLES, "w": floats(3, 4)})

cases.append(kernel(
    "second results", "", "x[n], w[n] -> size, sign, mean, total, plain, count",
    "size, sign = logsumexp(x, b=w, return_sign=true)\nmean, total = average(x, None, w, true)\n"
    "plain, count = average(x, returned=true)",
    lambda x, w: (*special.logsumexp(x, b=w, return_sign=True), *np.average(x, None, w, True),
                  *np.average(x, returned=True)),
    {"x": TAME, "w": floats(6, 4)}))

MODES = {"convolve(a, v)": "[n+m-1]", "convolve(a, v, 'same')": "[p]", "convolve(a, v, mode='valid')": "[q]"}
SIZES = [(7, 3), (7, 4), (3, 7), (2, 5), (4, 4), (1, 1), (5, 1), (300, 70)]
expressions("convolutions", "", "a[n], v[m]", MODES, *({"a": floats(2, n), "v": floats(2, m)} for n, m in SIZES),
            {"a": np.array([[1, 2, 3, 4.0], [inf, 1, 1, 1]]), "v": np.array([[inf, 1.0], [1, 1]])})
expressions("convolutions of other types", "", "a[n], v[m]", {"convolve(a, v)": "[p]"},
            {"a": integers(-99, 99, 2, 6, dtype="int8"), "v": integers(-99, 99, 2, 3, dtype="int8")},
            {"a": SMALL > 0, "v": SMALL[:, :2] < 0}, {"a": SMALL, "v": (TAME + 1j).astype("complex64")})
expressions("convolutions with fixed taps", "", "a[n]",
            {"convolve(a, [1, 2, 4, 8], 'same')": "[p]", "convolve([1, -2, 3], a, 'valid')": "[q]",
             "convolve(a, 2)": "[n]"},
            *({"a": floats(2, n)} for n in (1, 2, 3, 9)))

FOLDS = numbers("""add.reduce(x); subtract.reduce(x); subtract.reduce(x, initial=10); maximum.reduce(x, axis=None);
    hypot.reduce(x); logical_xor.reduce(x > 0); divide.reduce(x + 9); multiply.reduce(x, where=x > 0)""")
SCANS = numbers("""maximum.accumulate(x); subtract.accumulate(x); logaddexp.accumulate(x);
    add.accumulate(x, dtype=float64)""", "[n]")
expressions("folds of a row", "reduce", "x[n]", FOLDS | SCANS | {"x - subtract.reduce(x - add.reduce(x))": "[n]"},
            {"x": TAME}, {"x": floats(1, 600)}, {"x": SMALL.astype("int32")})
expressions("folds of a matrix", "", "a[m,n], x[n]",
            numbers("add.reduce(a); subtract.reduce(a, initial=1); gcd.reduce(a); power.reduce(abs(a) % 3)", "[n]")
            | {"subtract.reduce(a, 1)": "[m]", "bitwise_or.reduce(a, axis=(0, 1), keepdims=true)": "[1,1]"}
            | numbers("subtract.accumulate(a); minimum.accumulate(a, axis=1); less.outer(a[:, 0], x)", "[m,n]")
            | {"subtract.outer(a, x)": "[m,n,n]", "add.outer(x, 300)": "[n]", "subtract.reduce(x)": ""},
            {"a": integers(-9, 9, 2, 3, 4, dtype="int8"), "x": integers(-9, 9, 2, 4, dtype="int8")},
            {"a": integers(-9, 9, 1, 100, 3), "x": integers(-9, 9, 1, 3)})
