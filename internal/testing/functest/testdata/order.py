"""Medians, quantiles and searches in bodies, and the ready kernels of all that sort or search."""
from typing import Any

import numpy as np

from cases import Case, encode, kernel, quietly

NAMES = {**vars(np), "true": True, "false": False}
nan, inf = np.nan, np.inf
rng = np.random.default_rng(26)
cases: dict[str, list[Case]] = {"bodies": [], "ready": [], "bundled": []}


def floats(*shape: int, dtype: str = "float64") -> np.ndarray:
    return rng.normal(size=shape).astype(dtype)


def body(name: str, inputs: str, texts: str, *calls: Case) -> None:
    """Makes one kernel with an output for each expression, which means the same in Python."""
    names, expressions = list(calls[0]), [text.strip() for text in texts.split(";")]

    def evaluate(*operands: Any) -> tuple[Any, ...]:
        return tuple(eval(text, {**NAMES, **dict(zip(names, operands))}) for text in expressions)

    first = quietly(evaluate, *(array[0] for array in calls[0].values()))
    dims = [",".join(f"d{i}_{axis}" for axis in range(np.ndim(result))) for i, result in enumerate(first)]
    signature = inputs + " -> " + ", ".join(f"r{i}[{d}]" if d else f"r{i}" for i, d in enumerate(dims))
    text = "\n".join(f"r{i} = {expression}" for i, expression in enumerate(expressions))
    cases["bodies"].append(kernel(name, "", signature, text, evaluate, *calls))


EDGES = np.array([
    [4, 1, 3, 2, 9], [nan, 1, -2, 0, 7], [inf, 1, inf, inf, 0], [-inf, inf, 0, nan, nan], [nan] * 5,
    [3e38, 3e38, 3e38, 1, 3e38], [nan, nan, nan, nan, 5], [0.1, 0.7, nan, 0.3, 0.9],
], dtype="float32")
QS = "[0, 0.1, 0.375, 0.5, 0.625, 0.9, 1]"

body("a row", "x[n]", "median(x); nanmedian(x); quantile(x, 0.3); nanpercentile(x, 85)", {"x": EDGES})
body("halves", "x[n]", "median(x); quantile(x, 0.3)", {"x": floats(9, 6, dtype="float16")})
body("integers", "x[n]", "median(x); percentile(x, 30); quantile(x, 1)",
     {"x": rng.integers(-128, 128, (9, 4)).astype("int8")})
body("lists of quantiles", "x[n]", "; ".join(
    f"nanquantile(x, {QS}, method='{method}')" for method in "linear lower higher nearest midpoint".split()),
     {"x": EDGES.astype("float64")})
body("quantiles that are operands", "x[n], q[k]", "quantile(x, q)",
     {"x": floats(2, 301, dtype="float32"), "q": rng.random((2, 9), dtype="float32")})
body("empty rows", "x[n]", "median(x); nanquantile(x, 0.5)", {"x": np.zeros((2, 0), "int32")})
body("axes", "x[a,b,c]", """median(x, axis=(2, 0), keepdims=true); median(x[0], keepdims=true);
    percentile(x, [[10], [60]], -2, keepdims=true)""", {"x": floats(1, 2, 3, 4)})

BINS = np.array([[0, 1, 1, 2.5], [2.5, 1, 1, 0], [1, 1, 1, 1], [0, 1, inf, nan], [nan, 2, 1, -inf]])
PLACES = np.tile([-inf, -1, -0.0, 0.5, 1, 2, 2.5, 3, inf, nan], (5, 1))
body("bins", "x[n], bins[k]", "digitize(x, bins); digitize(x, bins, right=true)",
     *({"x": PLACES, "bins": BINS[:, :k]} for k in (4, 1, 0)))

XP = np.array([[0, 1, 2, 2.75], [0, 1, 1, 3], [-inf, 0, 2, inf], [0, 1, 2, 3], [0, 1, 2, 3]])
FP = np.array([floats(4), floats(4), [1, 2, 3, 4], [inf, inf, 1, -inf], [1, nan, 2, inf]])
SPIRAL = FP.astype(complex)
SPIRAL.imag = FP[::-1]
body("lines", "x[n], xp[k], fp[k]", "interp(x, xp, fp); interp(x, xp, fp, -7, right=8)",
     {"x": PLACES, "xp": XP, "fp": FP}, {"x": PLACES, "xp": XP[:, :1], "fp": FP[:, :1]},
     {"x": PLACES, "xp": XP, "fp": SPIRAL})
body("periodic lines", "x[n], xp[k], fp[k]", "interp(x, xp, fp, left=9, period=-2.5)",
     {"x": floats(2, 9) * 4, "xp": floats(2, 5, dtype="float32") * 4, "fp": rng.integers(0, 99, (2, 5))})

WORDS = {"descending": {"descending": True}, "right": {"side": "right"}, "nearest": {"method": "nearest"}}


def ready(name: str, *, axis: Any = (), keepdims: bool = False, to: str = "ready", **inputs: Any) -> None:
    """Makes a call. An axis of () is left out, and one of None is all the axes."""
    function, _, word = name.partition("_")
    options = {"right": True} if name == "digitize_right" else dict(WORDS.get(word, {}))
    options |= {"axis": axis} if axis != () else {}
    options |= {"keepdims": True} if keepdims else {}
    options |= {"stable": True} if function in ("sort", "argsort") else {}
    cases[to].append({
        "name": name, "axes": np.atleast_1d(axis).tolist() if axis not in ((), None) else None,
        "allaxes": axis is None, "keepdims": keepdims,
        "inputs": {key: encode(value) for key, value in inputs.items() if isinstance(value, np.ndarray)},
        "scalars": {key: value for key, value in inputs.items() if not isinstance(value, np.ndarray)},
        "outputs": [encode(quietly(NAMES[function], **inputs, **options))],
    })


x = floats(3, 4, 5, dtype="float32").round(1)
holes = np.where(x > 1, nan, x)
edges = np.sort(x[0].ravel())

for along in ((), 0, None):
    ready("sort", a=holes, axis=along)
ready("argsort_descending", a=holes, axis=1)
for along in ((), 0):
    ready("lexsort", keys=rng.integers(0, 2, (3, 4, 5)), axis=along)
# Only when every rank is named is there one right answer.
ready("partition", a=x, kth=np.array([0, -1, 1]), axis=0)
ready("argpartition", a=floats(4, 2), kth=np.array(1))
for along in ((), 1, (0, 2), (-1, 1)):
    ready("median", a=x, axis=along, keepdims=along == (0, 2))
ready("median", a=x[:, :0], axis=(0, 1))
ready("median", a=np.array(x[0, 0, 0]))
ready("nanmedian", a=holes, axis=0)
ready("quantile", a=x, q=np.array([0.9, 0.25]), axis=(0, 2))
ready("quantile", a=x, q=np.array([0.9, 0.25]), axis=1, keepdims=True)
ready("quantile", a=x, q=np.array(0.4))
ready("percentile", a=x, q=12.5, axis=2)
ready("nanquantile", a=holes, q=0.7)
ready("nanpercentile_nearest", a=holes, q=np.array([10.0, 50.0]), axis=1)
ready("searchsorted", a=edges, v=holes)
ready("searchsorted", a=edges, v=0.25)
ready("searchsorted_right", a=x[0].ravel(), v=x, sorter=np.argsort(x[0].ravel()))
ready("digitize_right", x=x, bins=edges[::-1])
ready("interp", x=x, xp=np.array([-1, 0, 0.5]), fp=np.array([3, 1, 2]), right=9.5)

many = rng.integers(-999, 999, (3, 2, 350)).astype("int16")
ready("sort", a=many, to="bundled")
ready("median", a=many, axis=(0, 2), to="bundled")
ready("searchsorted", a=np.sort(many[0, 0]), v=many, to="bundled")
