"""Kernels with a core dimension. Where a body is Python too, the same text runs here on each core."""
import math
import re

import numpy as np

from calls import call, made, value_of
from values import SCANS, function, merged

NAMES = vars(np) | {name: function(name) for name in SCANS}
# A shape and its core axes for each class: short, warp, block and split rows; columns; axes apart.
SHAPES = [((8, 3), [1]), ((3, 37), [1]), ((2, 1500), [1]), ((2, 70001), [1]), ((37, 12), [0]), ((20000, 3), [0]), ((5, 3, 8), [0, 2])]
SHORT, WARP, BLOCK, SPLIT, COLUMNS, TALL, APART = range(len(SHAPES))


def evaluate(signature, text, operands, axes):
    """Runs Python on each core. Halves are held in float32."""
    inputs, outputs = (re.findall(r"(\w+)(\[n\])?", side) for side in signature.split("->"))
    values = {name: value_of(x) for (name, _), x in zip(inputs, operands)}
    lead = max((values[name] for name, is_array in inputs if is_array), key=np.ndim)
    core = [lead.shape[axis] for axis in axes]
    for name, is_array in inputs:
        x = values[name].astype("f") if getattr(values[name], "dtype", None) == "e" else values[name]
        values[name] = x if not is_array else x.ravel() if x.ndim == len(axes) else merged(x, axes)
    kept = np.broadcast_shapes(*(np.shape(values[name])[: -1 if is_array else None] for name, is_array in inputs))

    results = []
    for place in np.ndindex(kept):
        scope = {"n": math.prod(core)}
        for name, is_array in inputs:
            x = values[name]
            scope[name] = np.broadcast_to(x, kept + x.shape[-1:] if is_array else kept)[place].copy() if isinstance(x, np.ndarray) else x
        exec(text, NAMES, scope)
        results.append([scope[name] for name, _ in outputs])
    for (_, is_array), column in zip(outputs, zip(*results)):
        out = np.array([np.broadcast_to(x, math.prod(core)) if is_array else x for x in column], np.result_type(*column))
        out = np.moveaxis(out.reshape(*kept, *core), range(-len(axes), 0), axes) if is_array else out.reshape(kept)
        yield out.astype("e") if lead.dtype == "e" and out.dtype == "f" else out


def once(name, signature, body, operands, axes, python=None, **options):
    want = list(evaluate(signature, python or body, operands, axes))
    return call(name, {"args": signature, "body": body}, operands, want, axis=axes, **options)


def everywhere(name, signature, body, python=None, t="f", thinned=(WARP,), **options):
    """An array called v or g is all core. A number is one for each core, unless it is called k."""
    for i, (shape, axes) in enumerate(SHAPES):
        core, kept = [shape[axis] for axis in axes], np.delete(shape, axes).tolist()
        inputs = re.findall(r"(\w+)(\[n\])?", signature.split("->")[0])
        operands = [3 if arg == "k" else made(t, *(kept if not is_array else core if arg in "vg" else shape)) for arg, is_array in inputs]
        yield once(f"{name} {list(shape)}", signature, body, operands, axes, python, thinned=i in thinned, **options)


COSINE = "d = sqrt(sum(u*u) * sum(v*v)); out = d != 0 ? sum(u*v) / d : 1"
COSINE_PYTHON = "d = sqrt(sum(u*u) * sum(v*v)); out = sum(u*v) / d if d != 0 else 1"


def applications():
    yield from everywhere("cosine", "u[n], v[n] -> out", COSINE, COSINE_PYTHON, thinned=())
    u = made("f", 5, 40).value * np.array([[1], [0], [1], [1], [0]], "f")
    yield once("cosine with zero rows", "u[n], v[n] -> out", COSINE, [u, made("f", 1, 40)], [-1], COSINE_PYTHON)
    for d in 2, 3, 50:
        yield once(f"sqdist {d}", "a[n], b[n] -> out", "out = sum((a - b)**2)", [made("f", 33, 1, d), made("f", 1, 20, d)], [-1], thinned=d == 2)
    yield from everywhere("softmax", "x[n] -> y[n]", "w = exp(x - max(x)); y = w / sum(w)", tolerance=4e-6, thinned=(BLOCK,))
    layer_norm = "d = x - mean(x); y = d / sqrt(mean(d*d) + 1e-5) * g + v"
    yield from everywhere("layer norm", "x[n], g[n], v[n] -> y[n]", layer_norm, t="e", tolerance=1e-3, least=0.01, thinned=(BLOCK,))


def language():
    body = "low = min(x); high = argmax(x); total = sum(x*y); both = all(x > -4) & any(y > 2); z = x + y"
    yield from everywhere("one pass", "x[n], y[n] -> low, high, total, both, z[n]", body)
    body = "a = sum(x); b = max(x*a % 7); c = argmin(abs(x - b)); y = x + a + b + c"
    yield from everywhere("four passes", "x[n] -> y[n], c", body, t="i", thinned=(SPLIT,))
    yield from everywhere("scans of scans", "x[n] -> y[n], z[n]", "s = cumsum(x); y = cumsum(s); z = cummin(cummax(s) - 2*s)", t="i", thinned=(SPLIT,))
    body = "s = cumsum(x - min(x)); y = s - max(s); last = sum(cumprod(sign(x)) * y)"
    yield from everywhere("scans between reductions", "x[n] -> y[n], last", body, t="l", thinned=(COLUMNS, TALL))

    body = "if sum(x) > 0 { out = max(x); y = cumsum(x) } else if s > 0 { out = min(x*s); y = -x } else { out = s; y = x - sum(x*x) }"
    python = "if sum(x) > 0: out = max(x); y = cumsum(x)\nelif s > 0: out = min(x*s); y = -x\nelse: out = s; y = x - sum(x*x)"
    yield from everywhere("under if", "x[n], s -> out, y[n]", body, python, thinned=(COLUMNS,))
    body = "out = s > 0 ? sum(x > 0 ? x : s) : (any(x > 2) ? argmax(x) : -1)"
    python = "out = sum(where(x > 0, x, s)) if s > 0 else argmax(x) if any(x > 2) else -1"
    yield from everywhere("under a choice", "x[n], s -> out", body, python, t="l", thinned=(COLUMNS,))
    body, python = "out = all(x >= 0) ? sum(2**x) : sum(x)", "out = sum(2**x) if all(x >= 0) else sum(x)"
    yield from everywhere("no fault on the side not taken", "x[n] -> out", body, python, t="l", thinned=(SHORT,))
    body = "p = x; s = 0*x; for i := range k { s += p*i; p = p*x % 5 }; y = s - max(p); out = sum(s)"
    python = "p = x; s = 0*x\nfor i in range(k): s = s + p*i; p = p*x % 5\ny = s - max(p); out = sum(s)"
    yield from everywhere("arrays through a loop", "x[n], k -> y[n], out", body, python, t="i")
    yield once("zeros like an infinity", "x[n] -> out", "s = where(false, x, 0); for range 2 { s += x }; out = max(s)",
               [np.array([1, np.inf], "f")], [-1], "out = max(x + x)")
    body = "m = max(x); w = x; for m > 0 { w = 2*w + 1; m -= 1 }; out = sum(w)"
    python = "m = max(x); w = x\nwhile m > 0: w = 2*w + 1; m -= 1\nout = sum(w)"
    yield from everywhere("a loop that a reduction bounds", "x[n] -> out", body, python, t="i", thinned=(SHORT,))

    body = "a = sum(x, where=x > 0, initial=s); b = max(x, where=x < s, initial=-9); c = sum(x*99, dtype=int8)"
    body += "; d = mean(x, where=x != 2); e = all(x > 0, where=x > -2)"
    yield from everywhere("keywords", "x[n], s -> a, b, c, d, e", body, t="l")
    body = "a = var(x, ddof=1); b = std(x, where=x != 2, dtype=float64); c = var(x - min(x), ddof=k - 2.5, axis=-1)"
    yield from everywhere("variances", "x[n], k -> a, b, c", body, tolerance=4e-6)
    body = "a = x.sum() + (x*v).max(); b = x @ v - dot(x, x) + x.dot(v); c = x.argmin() + len(x); d = x.mean() * n; y = (x + n).cumsum(axis=0)"
    yield from everywhere("methods", "x[n], v[n] -> a, b, c, d, y[n]", body, t="l", thinned=(APART,))
    yield from everywhere("no reduction", "x[n], s -> y[n], z[n], size", "y = x*s; z = s; size = s*n", thinned=(SHORT,))


def in_place():
    yield from everywhere("array in place", "x[n] -> x[n]", "x = x - max(x) + sum(x)", thinned=(SPLIT,))
    yield from everywhere("scan in place", "x[n] -> x[n], out", "out = sum(x); x = cumsum(x)", thinned=(TALL,))
    yield from everywhere("number in place", "x[n], s -> s", "s = s + sum(x*s)", thinned=(BLOCK, SPLIT))
    yield from everywhere("both in place", "x[n], s -> x[n], s", "old = s; s = s + sum(x); x = x*old + s", thinned=(TALL,))
    yield from everywhere("number in place with no reduction", "x[n], s -> y[n], s", "y = x*s; s = s + 1", thinned=(BLOCK,))


def overlaps():
    """NumPy's result is the one that separate memory gives."""
    for n in 40, 1000:
        x, options = made("f", n, n), {"thinned": n == 40}
        for note, out in {"itself": x, "its transpose": x(transposed=True), "its reverse": x(":, ::-1")}.items():
            yield once(f"scan of {n} into {note}", "x[n] -> y[n]", "y = cumsum(x)", [x], [1], named={"y": out}, **options)
        yield once(f"scan of {n} one along", "x[n] -> y[n]", "y = cumsum(x)", [x(":, :-1")], [1], named={"y": x(":, 1:")}, thinned=False)
        for note, index in {"row": "0", "column": ":, 0"}.items():
            yield once(f"sum of {n} into a {note}", "x[n] -> out", "out = sum(x)", [x], [1], named={"out": x(index)}, **options)
        yield once(f"update of {n} by its own row", "x[n], v[n] -> x[n]", "x = x - v*max(v)", [x, x("0")], [1], **options)
        yield once(f"update of {n} by its own column", "x[n], s -> x[n]", "x = x - s", [x, x(":, 0")], [1], thinned=False)


def operands():
    kernel, x, v = {"args": "x[n], v[n] -> y[n], out", "body": "out = sum(x*v); y = x - v"}, made("f", 4, 6, 5), made("f", 6)
    y = x.value - v.value[:, None]
    yield call("a lower rank, with keepdims", kernel, [x, v], [y, (x.value * v.value[:, None]).sum(1, keepdims=True)], axis=1, keepdims=True)
    f = x(transposed=True)
    want = [f.value - v.value[:, None], np.asfortranarray((f.value * v.value[:, None]).sum(1))]
    yield call("outputs in their input's order", kernel, [f, v], want, axis=-2, strides=True)
    yield call("outputs in C order", kernel, [f, v], list(map(np.ascontiguousarray, want)), axis=-2, order="C", strides=True, thinned=False)
    yield call("the last axis by default", kernel, [x, x("1, 2")], [x.value - x.value[1, 2], x.value @ x.value[1, 2]], thinned=False)
    yield call("all axes", kernel, [x, x("::-1")], [x.value - x.value[::-1], (x.value * x.value[::-1]).sum()], axis=None, thinned=False)
    yield call("core sizes that disagree", kernel, [x, v], "shape")
    yield call("a core size of 1", kernel, [x, made("f", 1)], "shape")
    yield once("mixed types", "x[n], v[n], s -> out", "out = sum(x*v) + s", [made("b", 3, 70), made("d", 70), made("h", 2, 1)], [-1])
    yield once("empty cores", "x[n], s -> out, y[n]", "out = n > 0 ? max(x) : s + sum(x); y = cumsum(x)", [np.zeros((3, 0), "f"), made("f", 3)], [-1],
               "out = max(x) if n > 0 else s + sum(x); y = cumsum(x)")


def cases():
    for group in applications, language, in_place, overlaps, operands:
        yield from group()
