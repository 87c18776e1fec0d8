"""Names that share elements, or keep old ones, and ranges over arrays. Bodies with an index and without one are lowered in different ways."""
import numpy as np

from kernels import Kernels
from operands import Array, array, literal

kernel = Kernels()

x, g, small = array("i", 3, 40), array("i", 3, 40, low=2, seed=1), array("i", 5, 3)


def step(x: Array, g: Array) -> tuple[Array, Array]:
    old = x
    x = x - g
    return x, np.abs(x - old).max()


for name, text, by in ("indexed", "g[0]", lambda g: g[0]), ("whole", "max(g)", np.max):
    body = f"old = x; x = x - {text}; d = max(abs(x - old))"
    kernel(f"old_{name}", "x[n], g[n] -> x[n], d", body, lambda x, g, by=by: step(x, by(g)))(x, g)
kernel("old_small", "x[3], g[3] -> x[3], d", "old = x; x = x - g[0]; d = max(abs(x - old))", lambda x, g: step(x, g[0]))(small, array("i", 3))
kernel("old_in_a_tuple", "x[n], g[n] -> x[n], d", "old, x = x, x - g[0]; d = max(abs(x - old))", lambda x, g: step(x, g[0]))(x, g)
kernel("old_last_in_a_tuple", "x[n], g[n] -> x[n], d", "x, old = x - g[0], x; d = max(abs(x - old))", lambda x, g: step(x, g[0]))(x, g)
kernel("copy_before_update", "x[n], g[n] -> x[n], d", "old = x.copy(); x -= g[0]; d = max(abs(x - old))", lambda x, g: step(x, g[0]))(x, g)


@kernel.like("x[n] -> x[n], y[n]", "tail = x[1:]; x = x*2; x += 1; y[1:] = tail - x[:-1]; x[0] = 7")
def old_part(x: Array) -> tuple[Array, Array]:
    y, tail = np.zeros_like(x), x[1:]
    x = x * 2
    x += 1
    y[1:] = tail - x[:-1]
    x[0] = 7
    return x, y


old_part(x)


@kernel.like("x[n], g[n] -> x[n], g[n], d", "old = x; x = x + g[::-1]; g = g*0; d = sum(x*old)")
def two_outputs_wait(x: Array, g: Array) -> tuple[Array, Array, Array]:
    return x + g[::-1], g * 0, ((x + g[::-1]) * x).sum()


two_outputs_wait(x, g)


@kernel.like("x[n], g[n] -> x[n], turns", """
    turns = 0
    for range 20 {
        old = x
        x = x // g[0]
        if max(abs(x - old)) < 2 { break }
        turns += 1
    }""")
def until_it_settles(x: Array, g: Array) -> tuple[Array, int]:
    turns = 0
    for _ in range(20):
        old = x
        x = x // g[0]
        if np.abs(x - old).max() < 2:
            break
        turns += 1
    return x, turns


until_it_settles(array("i", 6, 40, low=0, high=9000), array("i", 6, 40, low=2))


@kernel.like("x[n] -> x[n], d", "old = x; x = x * 0.1; d = max(abs(x - old))", 1e-3)
def old_halves(x: Array) -> tuple[Array, Array]:
    return x * 0.1, np.abs(x * 0.1 - x).max()


old_halves(array("e", 3, 40))

kernel("sees_update", "x[n] -> x[n], d", "b = x; x += 1; d = sum(b)", lambda x: (x + 1, (x + 1).sum()))(x)
kernel("updates_through", "x[n] -> y[n]", "y = x; b = y; b += 2", lambda x: x + 2)(x)
kernel("output_is_a_copy", "x[n] -> y[n], z[n]", "a = x*1; y = a; a += 1; z = a", lambda x: (x, x + 1))(x)
kernel("input_is_not_written", "x[n] -> y[n]", "p = x; p *= 3; y = p", lambda x: 3 * x)(x)
kernel("copy_of_an_input", "x[n] -> y[n]", "p = x.copy(); p *= 3; y = p + x", lambda x: 4 * x)(x)
kernel("total_from_a_row", "x[m,3] -> y[3]", "s = x[0]; for i := 1; i < m; i++ { s += x[i] }; y = s", lambda x: x.sum(0, dtype=x.dtype))(small)
kernel("numbers_do_not_share", "x[n] -> y[n]", "a = max(x); b = a; a += 1; y = x + a - b", lambda x: x + 1)(x)


@kernel.like("x[n] -> y[n]", "a = x*1; for range 3 { b = a; a = a*2; a += 1; a -= b }; y = a")
def rebinding_parts_names(x: Array) -> Array:
    a = x * 1
    for _ in range(3):
        b = a
        a = a * 2
        a += 1
        a -= b
    return a


rebinding_parts_names(x)
kernel("other_side_of_a_choice", "x[n], k -> y[n]", "a = x*1; b = x*2; m = k > 0 ? a : b; t = sum(m); a += 1; y = a + b", lambda x, k: 3 * x + 1)(x, 1)


def add_from(x: Array, k: int) -> Array:
    x[k:] += 1
    return x


for name, body in ("update", "y[k:] += 1"), ("assignment", "y[k:] = y[k:] + 1"), ("view", "m = k + 0; v = y[m:]; y[m:] = v + 1"):
    from_k = kernel(f"computed_slice_{name}", "x[n], k -> y[n]", "y = x; " + body, add_from)
    from_k(x, literal([3, -2, 50], "i"))


@kernel.like("x[n], k -> y[n]", "y = x; for range 2 { y[k:] += 1; k2 = k; k2 += y[0]; y[k2:k2+3] *= 2; y[y[0]:] -= 1; y[0] += 1 }")
def computed_slices_that_move(x: Array, k: int) -> Array:
    for _ in range(2):
        x[k:] += 1
        k2 = k + x[0]
        x[k2 : k2 + 3] *= 2
        x[x[0] :] -= 1
        x[0] += 1
    return x


computed_slices_that_move(x, literal([3, -2, 0], "i"))

kernel("range_elements", "x[n] -> out", "s = 0; for _, v := range x { s = s*3 + v }; out = s", lambda x: np.polyval(x, np.int32(3)))(small)
kernel("range_places", "x[n] -> y[n]", "for i := range x { y[i] = x[i]*i }", lambda x: x * np.arange(len(x), dtype="i"))(x)
kernel("range_both", "x[n] -> y[n]", "for i, v := range x[::-1]*2 { for _, w := range x { y[i] += v*w } }", lambda x: x[::-1] * 2 * x.sum(dtype="i"))(x)
kernel("range_rows", "a[m,n] -> a[m,n]", "for i, row := range a { row += i }", lambda a: a + np.arange(len(a), dtype="i")[:, None])(x)
kernel("range_list", "x[n] -> y[n]", "y = x; for _, c := range [2, 5] { y *= int32(c) }", lambda x: x * 10)(x)
kernel("range_row", "x[n] -> y[n]", "s = x*1; for i := range x { s = s + int32(i) }; y = s", lambda x: x + sum(range(len(x))))(x)
kernel("range_count", "a[m,n] -> out", "out = 0; for range a { out += 1 }", len)(x)

kernel("zero_then_array", "a[m,3] -> out", "s = 0; for _, row := range a { s = s + row }; out = sum(s*s)", lambda a: (a.sum(0, dtype="i") ** 2).sum())(small)
kernel("axis_with_keepdims", "a[m,n] -> y[m,n]", "y = a - max(a, 1, keepdims=true) + max(a, 2) + max(0, a)", lambda a: a - a.max(1, keepdims=True) + a.clip(2) + a.clip(0))(x)
