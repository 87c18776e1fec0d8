#!/usr/bin/env python3
"""Writes bodies.json.gz: what NumPy 2.5 gives for bodies that sort and search. The same text is run as Python.

NumPy leaves the order within a partition open, so those cases look only at what it settles.
"""
import base64
import functools
import gzip
import json
import pathlib
import re
from typing import Any

import ml_dtypes
import numpy as np

NAMES = vars(np) | {
    "true": True, "sort": functools.partial(np.sort, stable=True),
    "argsort": functools.partial(np.argsort, stable=True),
    "bfloat16": lambda x: x.astype(ml_dtypes.bfloat16).astype(np.float32),
}
Operand = np.ndarray | int | float
random = np.random.default_rng(1)
cases: list[dict[str, Any]] = []


def stored(x: Operand) -> dict[str, Any]:
    if not isinstance(x, np.ndarray):
        return {"Int" if isinstance(x, int) else "Float": x}
    return {"Type": x.dtype.name, "Shape": x.shape, "Data": base64.b64encode(x.tobytes()).decode()}


def as_python(body: str) -> str:
    """Rewrites the braces of ifs and loops, whose lines are indented already."""
    body = re.sub(r"for (\w+) := range (.*) {", r"for \1 in range(\2):", body)
    body = re.sub(r"kind='\w+'", "kind=None", body).replace(".argsort()", ".argsort(stable=True)")
    return body.replace("} else {", "else:").replace(" {", ":").replace("}", "")


def declared(side: str) -> dict[str, list[str]]:
    return {name: re.findall(r"\w+", dims) for name, dims in re.findall(r"(\w+)(\[.*?\])?", side)}


def answers(signature: str, body: str, call: tuple[Operand, ...]) -> list[np.ndarray]:
    """Runs a body once for each core. Only the first operand may have more than one."""
    inputs, outputs = map(declared, signature.split("->"))
    first = np.asarray(call[0])
    if first.ndim > len(next(iter(inputs.values()))):
        return [np.stack(parts) for parts in zip(*(answers(signature, body, (core, *call[1:])) for core in first))]
    names = NAMES | dict(zip(inputs, call))
    for dims, operand in zip(inputs.values(), call):
        names |= dict(zip(dims, np.shape(operand)))
    exec(as_python(body), names)
    return [np.asarray(names[name]) for name in outputs]


def case(name: str, signature: str, body: str, calls: list[tuple[Operand, ...]], is_quick: bool = False) -> None:
    recorded = [{"Inputs": list(map(stored, call)), "Wants": list(map(stored, answers(signature, body, call)))}
                for call in calls]
    cases.append({"Name": name, "Signature": signature, "Body": body, "IsQuick": is_quick, "Calls": recorded})


def floats(*shape: int) -> np.ndarray:
    """Has many ties, zeros and NaNs of both signs, and values that only a half type makes equal."""
    pool = [0.0, -0.0, np.nan, -np.nan, np.inf, -np.inf, 1e-45, -1e-45, 1, 1.0001, 1.002, -1, -1.0001, 0.7, -2.5, 300]
    return random.choice(np.array(pool, np.float32), shape)


def ints(*shape: int) -> np.ndarray:
    return random.choice(np.array([-2**31, -129, -3, -1, 0, 1, 2, 3, 128, 2**31 - 1], np.int32), shape)


case("short_rows", "x[9], a[3,4] -> s[9], d[9], h[9], b[9], columns[3,4], lex[4], one[1], at[3,4], middle", """
s = sort(x)
d = sort(x, descending=true)
h = argsort(float16(x))
b = argsort(bfloat16(x), descending=true)
columns = sort(a, axis=0)
lex = lexsort(a)
one = sort(x[0], axis=None)
at = searchsorted(sort(x), a, side='right')
middle = partition(x[:3], 1)[1] + 0
""", [(floats(20, 9), ints(3, 4))], is_quick=True)

case("packed_keys", "x[6], i[6] -> narrow[6], wide[6], rows[2,3]", """
narrow = lexsort((int8(i), float16(x), x > 0))
wide = lexsort((uint64(i), int16(i), x, uint8(i), float64(x > 1)))
rows = lexsort([i.reshape(2, 3), bfloat16(x).reshape(2, 3)], axis=0)
""", [(floats(30, 6), ints(6))], is_quick=True)

case("vectors", "x[n] -> s[n], order[n], top[k]", """
s = sort(x, kind='quicksort')
order = argsort(x, descending=true)
top = sort(x)[::-1][:5]
""", [(floats(*shape),) for shape in [(0,), (1,), (2,), (7,), (64,), (300,), (5, 33)]])

case("axes", "a[p,q,r] -> s[p,q,r], flat[k]", """
t = sort(a, -3, descending=true)
t[:1] = 7
s = t
flat = argsort(a > 0, axis=None)
""", [(ints(*shape),) for shape in [(5, 3, 7), (0, 2, 3), (2, 1, 0), (2, 11, 2, 1)]])

case("lexsort", "x[n], i[n] -> order[n]", "order = lexsort((i, x, float64(i < 0)))",
     [(floats(n), ints(n)) for n in (0, 1, 150)])

case("partition", "i[n], k, ranks[m] -> at[j], below[l], several[u]", """
p = partition(i, (k, -1))
at = concatenate((p[k:][:1], p[-1:]))
below = sort(p[:k])
several = i[argpartition(i, ranks)[ranks[:n]]]
""", [(ints(n), k, np.array(ranks, np.int32))
      for n, k, ranks in [(90, 40, [3, -2, 50]), (5, -2, []), (1, 0, [-1]), (0, 4, [9])]])

case("search", "x[n], v[h,w], s -> left[h,w], right[h,w], number", """
order = x.argsort()
left = searchsorted(x, v, sorter=order)
right = x[order].searchsorted(float64(v), 'right')
number = searchsorted(x[order], s)
""", [(floats(n), floats(h, 9), 0.7) for n, h in [(0, 2), (1, 1), (100, 12), (4, 0)]])

case("search_in_one_launch", "i[n], v[m] -> wide, own[m], part[m]", """
wide = searchsorted(i, 2**40)
own = searchsorted(i, v, 'right')
part = searchsorted(i[:v[0] % 7], v)
""", [(np.sort(ints(3, n)), ints(8)) for n in (0, 1, 20)], is_quick=True)

case("search_in_a_scan", "p[n], u -> at", "at = searchsorted(cumsum(p), u)",
     [(random.integers(0, 4, shape), 70) for shape in [(200,), (3, 90)]])

case("unknown_lengths", "x[n], j[2] -> total[n], last", """
total = zeros(n, dtype=int64)
for i := range n {
    total[i] = sum(argsort(x[:i]) * arange(i))
}
last = sort(x[j[0]:j[1]])[-1]
""", [(floats(*shape), np.array([2, 9])) for shape in [(12,), (40, 12)]])

case("branches_and_loops", "i[n] -> out[n], turns", """
y = i.copy()
turns = 0
for turn := range 5 {
    if y[0] == min(y) {
        break
    }
    y = sort(y % 7, descending=true)[::-1] ^ y
    turns += 1
}
out = y
""", [(ints(*shape),) for shape in [(80,), (40, 11)]])

case("tuples_in_loops", "a[h,6] -> rows[h], windows[h,4], growing[h], parts[h]", """
rows = zeros(h)
windows = zeros((h, 4))
growing = zeros(h)
parts = zeros(h)
for i := range h {
    rows[i] = median(a[i])
    for j := range 4 {
        windows[i, j] = percentile(a[i, j:j+3], 25)
    }
    growing[i] += nanmedian(a[:i+1, 0])
    left, right = split(a[i], 2)
    pair = (left, right)
    parts[i] = sum(pair[0] * pair[1])
}
""", [(random.integers(-9, 9, (5, 6)).astype(np.float64),)], is_quick=True)

case("tuples_as_arrays", "x[5] -> quartiles[2], grid[2,2], bins[5], line[5], at[2], ordered[2], mean, same, nans", """
q = (25, 75)
quartiles = percentile(x, q)
grid = quantile(x, ((0.25, 0.5), (0, 1)), axis=(0,))
bins = digitize(x, (1, 3, 4))
line = interp(x, (1, 3), (0, 1))
at = searchsorted((4, 1), (x[0], 2), sorter=(1, 0))
ordered = sort((x[1], x[0]))
mean = average(x[:2], weights=(1, 3))
same = array_equal(x[:2], (1, 5))
nans = array_equal([nan, x[0]], [nan, 1], equal_nan=true)
""", [(np.array([[1.0, 5, 2, 4, 3], [7, 0, 2.5, 1, 1]]),)], is_quick=True)

case("independent_iterations", "a[h,w] -> rows[h,w], windows[p,q], prefix[h]", """
rows = zeros((h, w), dtype=int32)
for j := range h {
    rows[j] = sort(a[j] ^ j)
}
windows = zeros((h - 2, w - 2), dtype=int32)
for i := range h - 2 {
    for j := range w - 2 {
        windows[i, j] = sort(a[i:i+3, j:j+3], axis=None)[4]
    }
}
prefix = zeros(h, dtype=int64)
for i := range h {
    prefix[i] = searchsorted(sort(a[i]), a[0, 0])
}
""", [(ints(*shape),) for shape in [(7, 6), (2, 3), (3, 4, 5)]])

case("ranks_from_the_device", "i[n], k[1] -> one, ends[m]", """
one = sort(i)[k[0]]
s = argsort(i)
ends = concatenate((s[:3], s[-3:]))
""", [(ints(n), np.array([k])) for n, k in [(1, 0), (50, -7), (50, 49), (4500, -4500), (4500, 1234)]])

case("clipped_windows", "x[n], w -> ahead[n], around[n], whole[n]", """
ahead = zeros(n)
around = zeros(n)
whole = zeros(n)
for i := range n {
    ahead[i] = sum(sort(x[i:i+w]) * arange(len(x[i:i+w])))
    around[i] = median(x[maximum(i-w, 0):i+w+1])
    whole[i] = percentile(int8(x[i:i+12] > 0), 25) + nanmedian(x[i:i+12])
}
""", [(np.where(np.arange(n) == 20, np.nan, random.integers(-9, 9, n)), w) for n, w in [(40, 13), (7, 30), (15, -3), (3, 2**60)]])

case("median_filter", "a[h,w], r -> out[h,w]", """
out = zeros((h, w))
for i := range h {
    for j := range w {
        out[i, j] = median(a[maximum(i-r, 0):i+r+1, maximum(j-r, 0):j+r+1])
    }
}
""", [(random.integers(-99, 99, shape).astype(np.float64), r) for shape, r in [((9, 12), 2), ((3, 4), 5), ((2, 5, 6), 1)]])

case("ifs_in_batches", "a[h,w], q -> out[h], later[h]", """
out = zeros(h)
later = zeros(h)
for i := range h {
    if a[i, 0] > 0 {
        out[i] = percentile(a[i], q)
        if a[i, 1] > 0 {
            later[i] = sort(a[i])[1]
        }
    } else {
        out[i] -= 1
    }
}
""", [(random.integers(-9, 9, shape).astype(np.float64), 90.0) for shape in [(50, 11), (0, 11), (3, 40, 20)]])

pathlib.Path(__file__).with_name("bodies.json.gz").write_bytes(gzip.compress(json.dumps(cases).encode(), mtime=0))
