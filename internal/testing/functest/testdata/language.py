"""Bodies that define functions, each beside the same program in Python."""
from typing import Any

import numpy as np

from cases import Case, floats, integers, kernel

cases: list[Case] = []


def smooth(x: Any, k: Any) -> Any:
    return x if k <= 0 else x / (1 + np.exp(-k * x))


def factor(n: int) -> tuple[int, int]:
    for i in range(2, n):
        for j in range(i, n):
            if i * j == n:
                return i, j
    return 1, n


def steps(n: int) -> int:
    count = 0
    while n > 1:
        n, count = n // 2 if n % 2 == 0 else 3 * n + 1, count + 1
    return count


def grade(x: float) -> float:
    if x > 0:
        if x > 1:
            return 3
        x = x * 2
    if x < -1:
        return -x
    return x + 0.5


def elementwise(x: float, k: float, n: int) -> tuple[Any, ...]:
    root = next(i for i in range(100) if i * i >= n)
    return smooth(x, k) + smooth(k, x), *factor(n), steps(n), float(grade(x)), root, sum(steps(i) for i in range(n))


cases.append(kernel("returns", "pointwise", "x, k, n -> s, p, q, t, g, root, total", """
func smooth(x, k) { if k <= 0 { return x }; return x / (1 + exp(-k*x)) }
func factor(n) {
    for i := 2; i < n; i++ {
        for j := i; j < n; j++ { if i*j == n { return i, j } }
    }
    return 1, n
}
func steps(n) {
    count = 0
    for {
        if n <= 1 { return count }
        n = n % 2 == 0 ? n // 2 : 3*n + 1
        count++
    }
}
func grade(x) {
    if x > 0 {
        if x > 1 { return 3 }
        x = x * 2
    }
    if x < -1 { return -x } else if x > 100 { return 0 }
    return x + 0.5
}
func square(i) { t = i*i; return t }
s = smooth(x, k) + smooth(k=x, x=k)
p, q = factor(n)
t, g = steps(n), grade(x)
root = 0
for square(root) < n { root++ }
total = 0
for i := range n { total += steps(i) }
""", elementwise, {"x": floats(40) * 2, "k": floats(40), "n": integers(1, 30, 40)}))


def untaken(k: int) -> tuple[Any, ...]:
    return 2**k if k >= 0 else -1, k >= 0 and 2**k > 4, k < 0 or 2**k > 4, 0 <= k < 2 ** max(k, 0), 2 ** max(k, 0)


cases.append(kernel("untaken sides", "pointwise", "k -> a, b, c, d, e", """
func power(k) { assert k >= 0; p = 2**k; return p }
a = k >= 0 ? power(k) : -1
b = k >= 0 && power(k) > 4
c = k < 0 || power(k) > 4
d = 0 <= k < power(k)
e = where(k < 0, 1, power(k))
""", untaken, {"k": np.arange(-4, 6)}))

cases.append(kernel("no signature", "pointwise", "", """
func exp(x, by=2) { return x * by }
func print(return, func) { return return - func }
func is_single(t) { return t == float32 }
func = exp(a)
return = print(func, b)
return += exp(b, by=pi) + is_single(float32)
if a < 0 { out = return; return }
out = -return
""", lambda a, b: (2 * a - b + np.pi * b + 1) * (1 if a < 0 else -1), {"a": floats(9), "b": floats(9)}))


def early_body(x: float, n: int) -> tuple[Any, ...]:
    for i in range(n):
        if i * x > 2:
            return i, 0.5
    if x < 0:
        return -1, x
    return n, 2 * x


cases.append(kernel("a bare return", "pointwise", "x, n -> at, y", """
y = 0.5
for i := range n {
    at = i
    if i*x > 2 { return }
}
at, y = -1, x
if x < 0 { return }
at, y = n, 2*x
""", early_body, {"x": floats(30), "n": integers(0, 6, 30)}))


def rows(x: np.ndarray, k: float) -> tuple[Any, ...]:
    mean, variance = x.mean(), x.var()
    scaled = x if abs(x).max() < 1.5 else x / abs(x).max() if k > 0 else -x
    return (x - mean) / np.sqrt(variance), scaled, x.max() if k > 0 else 0.0, smooth(x, k)


cases.append(kernel("rows", "reduce", "x[n], k -> y[n], z[n], top, s[n]", """
func moments(x) { m = mean(x); return m, mean((x - m)**2) }
func standard(x) { m, v = moments(x); x = x - m; return x / sqrt(v) }
func limited(x, k) {
    top = max(abs(x))
    if top >= 1.5 {
        if k > 0 { return x / top }
        x = -x
    }
    return x
}
func largest(x, axis=None, keepdims=false) { m = max(x, axis=axis, keepdims=keepdims); return m }
func smooth(x, k) { if k <= 0 { return x }; return x / (1 + exp(-k*x)) }
y, z = standard(x), limited(x, k)
top = k > 0 ? largest(x) : 0
s = smooth(x, k)
""", rows, {"x": floats(12, 7), "k": floats(12)}))


def find(x: np.ndarray, limit: float) -> int:
    return next((i for i, v in enumerate(x) if v > limit), -1)


def indexed(a: np.ndarray, i: int) -> tuple[Any, ...]:
    y = np.outer(np.arange(len(a)), np.ones(a.shape[1]))
    y[0] += a[1]
    return [find(row, 0.5) for row in a], a[0, i] if 0 <= i < a.shape[1] else -1.0, y, a[0, 0] + a[1, 0]


cases.append(kernel("indices and views", "", "a[m,n], i -> found[m], picked, float64 y[m,n], corner", """
func find(x, limit) {
    for i, v := range x { if v > limit { return i } }
    return -1
}
func at(x, i) { v = x[i]; return v }
func number_rows(y) { for i := range len(y) { y[i] = i } }
func bump(row, by) { row += by; row = 2*row }
func first(a) { return a[0, 0] }
for r := range m { found[r] = find(a[r], 0.5) }
picked = 0 <= i < n ? at(a[0], i) : -1
number_rows(y)
bump(y[0], a[1])
corner = a[0, 0] + first(a[1:])
""", indexed, {"a": floats(10, 3, 5), "i": np.arange(-2, 8)}))


def small(v: np.ndarray) -> tuple[Any, ...]:
    w = v + 1
    for _ in range(3):
        w = w[::-1] * 2
        w[0] += 1
    row = next((row for row in (v, w) if row[0] > 0), np.zeros(3))
    return w, row, np.array([v[0] + 10, v[1], v[2]])


cases.append(kernel("small arrays", "", "v[3] -> out[3], row[3], seen[3]", """
func turned(v) { t = v[::-1] * 2; return t }
func first_positive(a) {
    for i := range len(a) { if a[i, 0] > 0 { return a[i] } }
    return zeros(3)
}
func bump(v) { v[0] += 10 }
w = v + 1
for range 3 { w = turned(w); w[0] += 1 }
out, row = w, first_positive([v, w])
u = v.copy()
bump(u)
seen = u
""", small, {"v": floats(16, 3)}))


def static(a: np.ndarray) -> tuple[Any, ...]:
    inexact = a if a.dtype.kind == "f" else a.astype("float64")
    return inexact.sum(), abs(inexact).max(axis=0), inexact.sum(axis=(0, 1)), a.shape[1] * 10 + 2, a[1:], a[0] * 2


cases.append(kernel("static values", "", "a[3,n] -> all_of, columns[n], both, sizes, rest[2,n], row[n]", """
func inexact_type(x) { return x.dtype.kind == 'f' ? x.dtype : float64 }
func total(x, axis=None, *, how="sum") {
    assert how == 'sum' || how == 'max', "no such way:", how
    t = inexact_type(x)
    if how == 'max' { return max(abs(x + zeros_like(x, dtype=t)), axis=axis) }
    return sum(x, axis=axis, dtype=t)
}
func describe(shape) { return shape[-1]*10 + len(shape) }
func between(x, start=None, stop=None) { return x[start:stop] }
func twice(x) {
    if x.ndim > 1 { x = x[0] }
    return x * 2
}
all_of, columns = total(a), total(a, 0, how='max')
axes = (0, 1)
both = total(a, axes)
sizes, rest, row = describe(a.shape), between(a, 1), twice(a)
""", static, {"a": floats(2, 3, 4, dtype="float32")}, {"a": integers(-9, 9, 2, 3, 4, dtype="int8")}))


def leaving(x: np.ndarray, k: float) -> tuple[Any, ...]:
    return (x - x[0], 0.0) if k < 0 else (x - x[0], abs(x[0]))


cases.append(kernel("a return before a deferred store", "", "x[n], k -> x[n], change", """
old = x
x = x - x[0]
change = 0.0
if k < 0 { return }
change = max(abs(x - old))
""", leaving, {"x": floats(8, 5), "k": floats(8)}))


def halved(x: np.ndarray, limit: float) -> tuple[np.ndarray, int]:
    for turn in range(3):
        if abs(x).max() < limit:
            return x, turn
        x = x / 2
    return -x, 3


def large(a: np.ndarray, k: float) -> tuple[Any, ...]:
    t = 2 * a
    t -= t.mean(axis=0)
    return t + t, *halved(a[0], 0.6), (a @ a.T).sum(axis=1) if k > 0 else a[:, 0]


cases.append(kernel("arrays that need memory", "", "a[m,n], k -> centred[m,n], y[n], turns, z[m]", """
func centre(x) { x -= mean(x, axis=0); return x }
func halved(x, limit) {
    for turn := range 3 {
        if max(abs(x)) < limit { return x, turn }
        x = x / 2
    }
    return -x, 3
}
func gram_sums(a) { g = a @ a.T; return sum(g, axis=1) }
t = 2*a
u = centre(t)
centred = u + t
y, turns = halved(a[0], 0.6)
z = k > 0 ? gram_sums(a) : a[:, 0]
""", large, {"a": floats(6, 3, 4), "k": floats(6)}, {"a": floats(1, 6, 300), "k": np.ones(1)},
    {"a": floats(1, 6, 300) / 4, "k": -np.ones(1)}))
