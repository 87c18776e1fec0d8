#!/usr/bin/env python3
"""Writes shaping.json.gz: what NumPy 2.5 gives for the functions that make, join and rearrange arrays.

The same text is run as Python and as a body.
"""
import gzip
import json
import pathlib
import warnings
from typing import Any

import numpy as np

from kernels import Kernels, answer, parse
from operands import Array, Json, Operand, array, literal

MOST_DIMS = 16  # of a kernel
NAMES = vars(np) | {"sliding_window_view": np.lib.stride_tricks.sliding_window_view, "true": True, "false": False}

Call = tuple[Operand | int, ...]
kernel = Kernels()
warnings.simplefilter("ignore", np.exceptions.ComplexWarning)


def evaluate(inputs: dict[str, list[str]], statements: str, expressions: list[str], values: tuple[Any, ...]) -> tuple[Array, ...]:
    names = NAMES | dict(zip(inputs, values))
    for dims, value in zip(inputs.values(), values):
        names |= {dim: size for dim, size in zip(dims, np.shape(value)) if not dim.isdigit()}
    exec(statements, names)
    return tuple(np.asarray(eval(text, names)) for text in expressions)


def first_cores(inputs: dict[str, list[str]], call: Call) -> tuple[Any, ...]:
    values = [x.of(x.base) if isinstance(x, Operand) else x for x in call]
    return tuple(x[(0,) * (x.ndim - len(dims))].copy() if isinstance(x, Array) else x for x, dims in zip(values, inputs.values()))


def cases(name: str, signature: str, lines: str, calls: list[Call], statements: str = "", tolerance: float = 0) -> None:
    """Adds kernels that have an output for each line, as many in each as its dimensions allow."""
    inputs, _ = parse(signature + " -> out")
    room = MOST_DIMS - len({dim for dims in inputs.values() for dim in dims})
    batches: list[dict[str, int]] = [{}]
    for text in map(str.strip, lines.strip().splitlines()):
        rank = evaluate(inputs, statements, [text], first_cores(inputs, calls[0]))[0].ndim
        if sum(batches[-1].values()) + rank > room:
            batches.append({})
        batches[-1][text] = rank
    for number, ranks in enumerate(batches):
        texts = list(ranks)
        dims = [[f"size{i}_{axis}" for axis in range(rank)] for i, rank in enumerate(ranks.values())]
        outputs = ", ".join(f"out{i}[{','.join(own)}]".removesuffix("[]") for i, own in enumerate(dims))
        body = "\n".join([statements, *(f"out{i} = {text}" for i, text in enumerate(texts))])

        def reference(*values: Any) -> tuple[Array, ...]:
            return evaluate(inputs, statements, texts, values)

        k = kernel(f"{name}_{number}", f"{signature} -> {outputs}", body, reference, tolerance)
        for call in calls:
            k(*call)


def ints(*shape: int, seed: int = 0) -> Operand:
    return array("i", *shape, low=-99, high=99, seed=seed)


cases("join_vectors", "x[n], y[m], s", """
    concatenate((x, y))
    concatenate([y, x, y[::-1], x[:1], 2*x])
    concatenate(([0], cumsum(x)))
    concatenate((x, [s, s]), dtype=int16)
    concatenate((x[:, None]*y, y), axis=None)
    hstack((s, x, 1.5, y))
    stack((x, x > 0, x*x))
    stack([x, -x], axis=-1)
    stack((s, 1, sum(x)))
    vstack((x, x[::-1]))
    vstack((s, s))
    column_stack((x, stack((x, 2*x), 1)))
    concatenate((x, y))[::-3]
    sum(concatenate((x, y)) * concatenate((y, x)))
""", [(ints(n), array("b", m), literal(7, "h")) for n, m in [(11, 40), (1, 0), (0, 3), (0, 0)]] + [(ints(3, 300), array("b", 9), literal([1, 2, 3], "h"))])

cases("join_matrices", "a[n,d], b[m,d]", """
    concatenate((a, b))
    concatenate((a.T, b.T, ones((d, 1), dtype=a.dtype)), axis=1)
    concatenate((a - a.sum(axis=1, keepdims=true), a), -1)
    concatenate((a.sum(axis=1, keepdims=true) + a, b.sum(axis=1)[:, None] * b))
    hstack((a, a[:, ::2]))
    vstack((a, a.sum(0), b))
    stack((a, -a, a), axis=1)
    concatenate(stack((a, 2*a)), axis=1)
""", [(array("f", n, d), array("e", m, d)) for n, m, d in [(9, 12, 10), (0, 2, 1), (3, 0, 0)]])

cases("reshape", "x[h,w]", """
    x.reshape(-1)
    x.reshape(w, h)
    reshape(x, (-1, 4))
    x.reshape((h, -1, 2))
    x.reshape(h//2, 2, w//2, 2).sum(axis=(1, 3))
    x.reshape(-1, 2, w).transpose(1, 0, 2).reshape(h*w)
    x.T.ravel()
    x[::-1, 1:].flatten()
    x.reshape(x.shape[:-1] + (2, -1))[:, 1]
    x.reshape(1, h, 1, w)[0, :, 0]
    x.T.reshape(x.shape)
    x.reshape(2, -1).T.reshape(2, -1).T.reshape(2, -1).T.reshape(4, -1).T.reshape(2, -1).T.reshape(2, -1).T.reshape(h, w)
    x.ravel()[(arange(5) * 7) % x.size]
    x[:1, :1].reshape(1)[0]
    x.sum().reshape(1, 1)
""", [(ints(10, 12),), (ints(2, 2),), (ints(3, 34, 18).transpose(0, 2, 1),)])

cases("reshape_by_operand", "x[h,w], k", """
    x.reshape(h//k, k, w//k, k).max(axis=(1, 3))
    x.reshape(h//k, k, -1, k).swapaxes(1, 2).reshape(-1, k*k)
    x.reshape(k, -1)
""", [(ints(12, 18), 3), (ints(2, 1), 1)])

cases("reshape_empty", "x[h,w]", """
    x.ravel()
    x.reshape(w, h)
    x[:0].reshape(0, 5)
    (x + x.sum(axis=1, keepdims=true)).reshape(-1, 3)
""", [(ints(0, 3),), (ints(3, 0),), (ints(9, 10),)])

cases("axes", "x[a,b,c]", """
    transpose(x)
    transpose(x, (1, -1, 0))
    x.transpose(2, 0, 1)
    swapaxes(x, 0, -1)
    moveaxis(x, 0, -1)
    moveaxis(x, (0, 2), (1, 0))
    expand_dims(x[0], (0, -1))
    squeeze(x[:1, :, None])
    x.sum(axis=1, keepdims=true).squeeze(1)
    flip(x)
    flip(x, (0, 2))
    flip(x[0], axis=-1)
    broadcast_to(x[0, :, :1], (2, b, 3))
    diagonal(x, 1, 2, 0)
    x.diagonal(offset=-2)
    trace(x, axis1=1, axis2=2)
    x.ndim + zeros(x.shape[::-2], dtype='int8')
""", [(ints(9, 10, 11),), (ints(1, 2, 3),)])

cases("roll", "x[h,w], k, j", """
    roll(x, 1, axis=0)
    roll(x, -1, 1)
    roll(x, 25)
    roll(x, (3, -14), axis=(0, 1))
    roll(x, 2, axis=(0, 1))
    roll(x, shift=(1, 2), axis=1)
    roll(x, k, axis=-1)
    roll(x, j, axis=0)
    roll(x, w//2, axis=1)
    roll(x, int8(j % 100))
""", [(ints(h, w), k, literal(j, "q")) for h, w, k, j in [(9, 13, -30, 2**60 + 1), (1, 2, 2**55 + 1, -3), (0, 3, 1, 1), (2, 0, 0, 0)]])

MODES = "edge", "reflect", "symmetric", "wrap"
cases("pad_vector", "x[n], k", "\n".join(
    f"pad(x, {width}, mode='{mode}')" for mode in MODES for width in ("1", "(7, 2)", "(0, k)", "n - 1", "(n, 0)")
), [(ints(n), k) for n, k in [(12, 30), (1, 2), (2, 0), (3, 9)]])

cases("pad_constant", "x[h,w]", """
    pad(x, 1)
    pad(x, ((0, 2), (3, 0)), constant_values=-1.5)
    pad(x, (1, 2), 'constant', constant_values=((1, 2), (3, 4)))
    pad(x > 0, ((1,), (w,)), constant_values=(0, 1))
    pad(x - x.sum(axis=1, keepdims=true), pad_width=2)[1:-1, ::2]
    pad(x, 0, mode="wrap")
""", [(ints(9, 10),), (ints(0, 2),), (ints(1, 0),)])

cases("pad_matrix", "x[h,w]", "\n".join(f"pad(x, ((1, 3), (2, 0)), '{mode}')" for mode in MODES), [(array("F", 9, 10),), (array("F", 1, 2),)])

cases("repeats", "x[n], a[h,w], k", """
    tile(x, 3)
    tile(x, (2, k))
    tile(a, 2)
    tile(a, (k, 1))
    tile(x, h)
    tile(k, 2)
    repeat(x, 2)
    repeat(x, k)
    repeat(x, 0)
    repeat(a, 3)
    a.repeat(2, axis=0).repeat(w, axis=1)
    repeat(k, repeats=n)
    outer(x, a)
    outer(x, x).ravel()
""", [(ints(n), ints(h, w), k) for n, h, w, k in [(10, 9, 11, 3), (1, 1, 2, 1), (0, 2, 0, 2), (3, 0, 2, 0)]])

cases("triangles", "a[h,w], x[n], k", """
    tril(a)
    triu(a, 1)
    tril(a, k)
    triu(stack((a, -a)), k=-2)
    triu(x)
    diag(x)
    diag(x, k)
    diag(a, k)
    diagonal(a)
    trace(a, k)
    eye(h, w, k)
""", [(array("b", h, w), array("?", n, low=0, high=1), k) for h, w, n, k in [(9, 12, 10, -3), (4, 2, 1, 5), (0, 2, 0, 1)]])

cases("differences", "a[h,w]", """
    diff(a)
    diff(a, 3, axis=0)
    diff(a > 0)
    diff(a, n=0)
    diff(a, prepend=0)
    diff(a, 2, 0, a[-1:], a[:2])
    diff(a, 9)
""", [(array("B", h, w, low=0, high=200),) for h, w in [(9, 12), (1, 2), (2, 0)]])

cases("windows", "a[h,w], i[h,m], k", """
    sliding_window_view(a[0], 3)
    sliding_window_view(a, (2, k)).sum(axis=(2, 3))
    sliding_window_view(a, k, axis=1)[:, ::2]
    sliding_window_view(a, (2, 2), axis=(1, 1)).max(axis=-1)
    take_along_axis(a, i, axis=1)
    take_along_axis(a, i[:1], 1)
    take_along_axis(a.T, argmax(a, axis=1)[None], axis=0)
    take_along_axis(a, i[0], axis=None)
""", [(ints(h, w), array("h", h, m, low=-w, high=w - 1), k) for h, w, m, k in [(9, 12, 14, 5), (2, 3, 0, 3)]])

cases("ranges", "x[n], k", """
    arange(2, n, 3)
    arange(n, -4, -2)
    arange(-n, n, k)
    arange(0, 1, 0.125)
    arange(2.5)
    arange(1, 2, 0.3, dtype=float32)
    linspace(0, 1, n)
    linspace(-1, k)
    linspace(x.sum(), 3, 5, endpoint=false)
    linspace(x, 2*x, 3)
    linspace(-7, 8, n, dtype=int32)
    full(n, 2.5)
    full((2, n), x)
    full(x.shape, k, dtype=int8)
    full_like(x, 0.5)
    full_like(arange(n), fill_value=1.5)
    empty_like(x).size + empty((n, 2)).size
""", [(array("f", n), k) for n, k in [(11, 4), (1, -1), (0, 2)]], tolerance=1e-6)

cases("types", "x[n], z[n]", """
    x.astype(int8)
    x.astype(z.dtype)
    x.astype(int)
    x.view(int32)
    (x.view(uint32) >> 1).view(float32)
    x.astype(float16).view(uint16)
    x.astype(int16).view(dtype=uint16)
    z.view(uint64).view(complex64)
    (x > 0).view(int8)
    (abs(x).astype(uint16) + 0x3c00).view(float16)
""", [(array("f", 20, scale=0.75), array("F", 20))])

cases("unpacking", "x[n,d], p[m]", """
    first * rows + columns
    u - v
    middle
    split(x, 3, 1)[-1]
    left
    right
""", [(ints(9, 12), ints(2)), (ints(1, 3), ints(2))], statements="""
rows, columns = x.shape
first, _ = p
u, middle, v = split(x, 3, axis=-1)
left, _, right = split(x, [2, -4])
""")

WRITES = """
out0 = x.copy(); flat = out0.reshape(-1); flat[::3] = 0; flat[:] += 1
out1 = x*2; blocks = out1.reshape(-1, 2, x.shape[1]); blocks[:, 1] += x[::2]; turned = flip(out1, 1); turned[0] = 7
out2 = x + 1; a, b = split(out2, 2); a += x[1::2]; t = swapaxes(b, 0, 1); t[0] = 5
"""
cases("writing", "x[h,w]", "out0 \n out1 \n out2", [(ints(10, 12),), (ints(2, 2),)], statements=WRITES)

cases("writing_small", "x[6]", "y \n z", [(ints(6),)], statements="""
y = x.copy(); t = y.reshape(2, 3).T; t[1:] = t[:-1]; t[0, 1] = 9
z = x.copy(); z[:] = roll(z, 2); z = flip(z); z[0] = 1
""")

# For the calls on whole arrays, whose operands shaping_calls_test.go makes too.
x = np.arange(1, 121, dtype="i").reshape(3, 8, 5)[::-1, ::2].transpose(0, 2, 1)
v, none = np.arange(1, 4, dtype="i"), np.zeros((0, 3), "i")
WHOLE = """
    concatenate((x, x[:1], x[:0]))
    concatenate((x, x.astype(float32)), -1)
    concatenate((x, v), None, dtype=int16)
    stack((x, flip(x)), 2)
    stack((v[0], v[2]))
    hstack((v[0], v))
    hstack((x, x))
    vstack((v, none, v))
    flip(x, (0, -1))
    swapaxes(x, 0, -1)
    moveaxis(x, -1, 0)
    diagonal(x, -2, 2, 0)
    diagonal(x, 9)
    sliding_window_view(x, 3, 1)
    x.view(uint32)
    split(x, 2, -1)[1]
    x.flatten()
    tile(x, (2, 1, 3, 1))
    tile(none, 2)
    tile(v[0], 2)
    repeat(x, 2)
    repeat(x, 3, 1)
    repeat(x, 0, -1)
    roll(x, 7)
    roll(x, -13, 1)
    roll(none, 1, 0)
    diff(x*x, 2, 1)
    diff(x, 0)
    diff(x, 9)
    diff(x % 3 == 0)
    tril(x, -1)
    triu(x, 1)
    triu(v)
    take_along_axis(x, (v - 2)[None, :, None], 1)
    linspace(-1, 2, 7, dtype=float32)
    linspace(3, 4, 1)
    pad(x, ((0, 1), (2, 0), (1, 3)), constant_values=7)
    pad(none, 1)
""" + "\n".join(f"pad(x[:, :{n}], ((1, 0), (13, 22), (2, 3)), '{mode}')" for mode in MODES for n in (1, 2, 5))

# For the ready kernels, which take the last axes.
READY = {
    "full": "full(3, 2.5)", "linspace": "linspace(0, 1, 5)", "concatenate": "concatenate((x, x), -1)", "stack": "stack((x, x), -2)",
    "hstack": "hstack((v, v))", "vstack": "concatenate((x, x), 1)", "column_stack": "column_stack((v, v))",
    "reshape": "x.reshape(3, 5, 2, 2)", "ravel": "x.reshape(3, -1)", "transpose": "x.mT", "flip": "flip(x, -1)",
    "diagonal": "diagonal(x, 0, 1, 2)", "sliding_window_view": "sliding_window_view(x, 2, -1)", "roll": "roll(x, 2, -1)",
    "pad": "pad(v, 2)", "tile": "tile(x, 2)", "repeat": "repeat(x, 2, -1)", "take_along_axis": "x[..., v]", "diff": "diff(x)",
    "tril": "tril(x)", "triu": "triu(x)", "diag": "diag(v)", "trace": "trace(x, 0, 1, 2)", "outer": "outer(v, v)",
}


def whole(text: str) -> Json:
    return answer(np.asarray(eval(text, NAMES | {"x": x, "v": v, "none": none})), 0)


answers = {
    "Kernels": kernel.all,
    "Whole": {text: whole(text) for text in map(str.strip, WHOLE.strip().splitlines())},
    "Ready": {name: whole(text) for name, text in READY.items()},
}
pathlib.Path(__file__).with_name("shaping.json.gz").write_bytes(gzip.compress(json.dumps(answers).encode(), mtime=0))
