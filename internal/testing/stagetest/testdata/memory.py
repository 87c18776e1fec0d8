"""Bodies that write to arrays, share them between names, and go round loops: each way that stages pass memory on.

Each twin is written for one core, as the body is. The elements are integers, so every answer is exact.
"""
import re
from typing import Any, Callable

import numpy as np

from workloads import Job, record_job

CASES: dict[str, tuple[str, str, dict[str, Any], Callable]] = {}
M, N, LONG = 211, 307, 70001


def case(signature: str, body: str, **inputs: Any) -> Callable:
    """An input is its shape, or a number. The function's name is the case's."""
    def add(twin: Callable) -> None:
        CASES[twin.__name__.replace("_", " ")] = signature, body, inputs, twin
    return add


@case("x[m,n] -> out[m,n]", "a = x*2; b = a[1:]; a += 1; b[:, ::2] -= x[:-1, ::2]; c = a.T; c[0] = 7; out = a", x=(2, M, N))
def views_see_every_change(x):
    a = x*2; b = a[1:]; a += 1; b[:, ::2] -= x[:-1, ::2]; c = a.T; c[0] = 7
    return a


@case("x[n] -> out[n]", "a = x*2; old = a[::-1]; a = a + 1; a[0] = 5; out = a * old", x=(3, LONG))
def a_view_keeps_the_old_elements(x):
    a = x*2; old = a[::-1]; a = a + 1; a[0] = 5
    return a * old


@case("x[3] -> out[3]", """t = 2*x; old = t; v = t[1:]; t += 1; t = -t; old[0] += v[0]
b = old; for range 2 { b[0] += 1; b = b * 2 }; out = b + t""", x=(5, 3))
def small_arrays_share_as_large_ones_do(x):
    t = 2*x; old = t; v = t[1:]; t += 1; t = -t; old[0] += v[0]
    b = old
    for _ in range(2):
        b[0] += 1; b = b * 2
    return b + t


@case("x[n,n] -> x[n,n]", "x[:] = x[::-1]; x = x.T; x[1:] = x[:-1]; x[0] += x[5]; x[:, 2] = x[:, 3]", x=(2, N, N))
def stores_that_overlap_their_values(x):
    x[:] = x[::-1]; x = x.T.copy(); x[1:] = x[:-1]; x[0] += x[5]; x[:, 2] = x[:, 3]
    return x


@case("x[n], y[n] -> x[n], y[n]", "x, y = y, x", x=(2, LONG), y=(2, LONG))
def arguments_that_swap(x, y):
    return y, x


@case("y[n], x[n], k -> y[n], change", "old = y; for i := range k { y = roll(y, 1) + x }; change = max(y - old)", y=(2, LONG), x=(LONG,), k=3)
def an_output_goes_round_a_loop(y, x, k):
    old = y
    for _ in range(k):
        y = np.roll(y, 1) + x
    return y, (y - old).max()


@case("x[m,n], k -> out[m,n]", """u = x.copy(); next = zeros_like(x)
for i := range k { next[1:-1] = (u[2:] + u[:-2] + i) % 97; u, next = next, u }
out = u""", x=(M, N), k=5)
def two_arrays_take_turns(x, k):
    u = x.copy(); other = np.zeros_like(x)
    for i in range(k):
        other[1:-1] = (u[2:] + u[:-2] + i) % 97; u, other = other, u
    return u


@case("x[n], k -> out[n], total", "a = x; b = ones_like(x); total = 0; for i := range k { a, b = (b + x[i]) % 89, a * 3 % 83; total += i }; out = a - b",
      x=(2, LONG), k=40)
def each_element_goes_round_by_itself(x, k):
    a = x; b = np.ones_like(x)
    for i in range(k):
        a, b = (b + x[i]) % 89, a * 3 % 83
    return a - b, np.int64(k * (k - 1) // 2)


@case("x[n], k -> out[n]", "a = x[::-1] * 2; for i := range k { a = a + x[n + 5] }; out = a", x=(LONG,), k=0)
def a_loop_that_never_runs_reads_nothing(x, k):
    return x[::-1] * 2


@case("x[t,n] -> y[t,n]", "s = zeros(n, dtype=int32); for i := range t { s = (roll(s, 1) + x[i]) % 101; y[i] = s }", x=(37, LONG))
def a_row_for_each_iteration(x):
    y = np.zeros_like(x); s = np.zeros_like(x[0])
    for i in range(len(x)):
        s = (np.roll(s, 1) + x[i]) % 101; y[i] = s
    return y


@case("a[n,n] -> a[n,n]", """for k := range 40 {
    column = a[k+1:, k] % 3; row = a[k, k+1:] % 2
    a[k+1:, k] = column
    a[k+1:, k+1:] -= column[:, None] * row
}""", a=(700, 700))
def shapes_that_follow_the_counter(a):
    for k in range(40):
        column = a[k+1:, k] % 3; row = a[k, k+1:] % 2
        a[k+1:, k] = column
        a[k+1:, k+1:] -= column[:, None] * row
    return a


SETTLE = """a = x.copy(); steps = 0
for i := range 50 {
    if max(a) < 4 { break }
    if i % 3 == 1 { continue }
    a = (a + roll(a, 1)) // 3; steps++
}
out = a"""


def settled(x):
    a, steps = x.copy(), 0
    for i in range(50):
        if a.max() < 4:
            break
        if i % 3 != 1:
            a = (a + np.roll(a, 1)) // 3; steps += 1
    return a, np.int64(steps)


for name, shape in {"one core": (8 * LONG,), "a few cores": (3, 20 * LONG), "many cores": (900, 130)}.items():
    CASES[f"a loop that the data ends, with {name}"] = "x[n] -> out[n], steps", SETTLE, dict(x=shape), settled


@case("a[n,n], x[n] -> out[n]", "if x[0] % 2 == 0 { out = a @ (a @ x % 5) } else { out = x[::-1] }", a=(2000, 2000), x=(3, 2000))
def a_costly_side_runs_only_if_it_is_taken(a, x):
    return a @ (a @ x % 5) if x[0] % 2 == 0 else x[::-1]


@case("x[n] -> out[n]", "w = x\n" + "".join(f"if x[{i}] > 50 {{ w = w + 1; w[{i}] = 0 }} else {{ w = w * 2 % 1009 }}\n" for i in range(10)) + "out = w",
      x=(3, LONG))
def cheap_sides_are_both_computed(x):
    w = x
    for i in range(10):
        if x[i] > 50:
            w = w + 1; w[i] = 0
        else:
            w = w * 2 % 1009
    return w


@case("x[m,n] -> out[m], last", """s = x.sum(axis=1) % 100; last = 0
for i := range m { last = (last * 3 + s[i]) % 1000; out[i] = last }
out -= max(x, axis=1)""", x=(2, M, 10 * N))
def a_loop_over_elements_between_stages(x):
    s = x.sum(axis=1) % 100; last = 0; out = np.zeros_like(s)
    for i in range(len(x)):
        last = (last * 3 + s[i]) % 1000; out[i] = last
    return out - x.max(axis=1), last


@case("x[c,h,w], g[c] -> out[c,h,w]", "y = x.reshape(4, -1); y = y - y.min(axis=1, keepdims=true); out = y.reshape(c, h, w) * g[:, None, None]",
      x=(2, 6, M, 30), g=(6,))
def groups_that_cut_across_the_axes(x, g):
    y = x.reshape(4, -1); y = y - y.min(axis=1, keepdims=True)
    return y.reshape(x.shape) * g[:, None, None]


@case("x[m,d] -> out[m,d]", "out = concatenate((-x[:, d//2:], x[:, :d//2]), axis=1) + x", x=(M, N))
def halves_that_are_not_equal(x):
    d = x.shape[1]
    return np.concatenate((-x[:, d//2:], x[:, :d//2]), axis=1) + x


@case("x[m,n] -> rows[m], columns[n], at[m]", "rows = x.sum(axis=1); columns = max(x - rows[:, None] % 7, axis=0); at = argmax(x[:, ::-1], axis=1)", x=(2, M, N))
def rows_and_columns_in_one_read(x):
    rows = x.sum(axis=1)
    return rows, (x - rows[:, None] % 7).max(axis=0), x[:, ::-1].argmax(axis=1)


@case("x[n] -> out[n]", "y = x\n" + "y = (y + max(y)) % 97\n" * 40 + "out = y", x=(3, 5003))
def more_passes_than_rows_can_have(x):
    for _ in range(40):
        x = (x + x.max()) % 97
    return x


def by_cores(signature: str, twin: Callable) -> Callable:
    """Applies a twin to each core, as a call does."""
    ranks = [part.count(",") + 1 if part else 0 for part in re.findall(r"\w+(?:\[(.*?)\])?", signature.split("->")[0])]

    def whole(_: Any, **inputs: Any) -> tuple[np.ndarray, ...]:
        outer = np.broadcast_shapes(*(np.shape(x)[:np.ndim(x) - rank] for x, rank in zip(inputs.values(), ranks)))
        cores = []
        for at in np.ndindex(outer):
            results = twin(*(np.broadcast_to(x, outer + x.shape[x.ndim - rank:])[at].copy() if rank else x
                             for x, rank in zip(inputs.values(), ranks)))
            cores.append(results if isinstance(results, tuple) else (results,))
        return tuple(np.reshape(output, outer + np.shape(output[0])) for output in zip(*cores))
    return whole


def cases() -> list[dict[str, Any]]:
    def job(signature: str, body: str, inputs: dict[str, Any], twin: Callable) -> Job:
        def make(d: Any) -> dict[str, Any]:
            return {name: d.below(100, *x) if isinstance(x, tuple) else x for name, x in inputs.items()}
        return Job(signature, body, make, by_cores(signature, twin), None)
    jobs = {name: job(*parts) for name, parts in CASES.items()}
    jobs["coordinates of the call"] = Job(
        "x[m,n] -> out[m,n]", "out = x - x.sum(axis=0) + index(0) * 5 + index(-1)", lambda d: dict(x=d.below(100, 2, 3, M, N)),
        lambda _, x: x - x.sum(2, keepdims=True) + np.add.outer([0, 5], [0, 1, 2])[..., None, None], None)
    return [record_job(name, job, {}) for name, job in jobs.items()]
