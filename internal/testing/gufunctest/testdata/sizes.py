"""Bodies whose outputs get their sizes from the body, from arithmetic in the signature, or from scalars."""
import numpy as np

from kernels import Kernels
from operands import Array, array

kernel = Kernels()

lagged = kernel("lagged", "x[n] -> out[m]", "out = x[100:] - x[:-100]", lambda x, **_: x[100:] - x[:-100])
for length in 1000, 0, 100, 101:
    lagged(array("f", 3, length))
lagged(array("f", 3, 120), dims={"m": 20})
lagged(array("f", 3, 120), out=array("f", 3, 20))
lagged(array("f", 120, 3), axis=(0,))
lagged(array("f", 0, 120))


@kernel.like("x[h,w] -> out[p,q], sums[q]", "out = x[1:, ::2] + x[:-1, ::2] * p; sums = out.sum(axis=0) + q")
def two_axes(x: Array) -> tuple[Array, Array]:
    out = x[1:, ::2] + x[:-1, ::2] * (len(x) - 1)
    return out, out.sum(axis=0) + out.shape[1]


two_axes(array("d", 40, 51))
two_axes(array("d", 300, 3, 3))  # whose cores are staged
two_axes(array("d", 2, 1, 4))


@kernel.like(
    "x[n], flag -> count, chosen[a], total[b], rows[3,c], rest[d], same[e]",
    """
    count = a + b
    if flag > 0 { chosen = x[1:] } else if n > 4 { chosen = x[:-1] }
    for i := range 3 { total += x[2:] * i; rows[i] = x[::2] + i }
    rest = chosen[1:]
    same = x
    """,
)
def paths(x: Array, flag: int) -> tuple[int, Array, Array, Array, Array, Array]:
    chosen = x[1:] if flag > 0 else x[:-1] if len(x) > 4 else np.zeros_like(x[1:])
    return len(x[1:]) + len(x[2:]), chosen, x[2:] * 3, x[::2] + np.arange(3)[:, None], chosen[1:], x


for length in 9, 3, 0:
    paths(array("q", 20, length), array("q", 20))

first = kernel("stretched", "x[n] -> y[m]", "y = x[:1]", lambda x, m=1: np.broadcast_to(x[:1], m))
first(array("f", 4, 5))
first(array("f", 4, 5), dims={"m": 7})
first(array("f", 4, 5), y=array("f", 4, 3))


@kernel.like("x[n] -> y[m], z[p]", "y = x[:m]; z = y[1:]")
def partly_given(x: Array, m: int = 0, p: int = 0) -> tuple[Array, Array]:
    return x[:m], x[1:m]


partly_given(array("f", 2, 9), dims={"m": 4})


@kernel.like("x[n] -> y[m]", "if n == m + 1 { y = x[1:] } else { y[0] = 1 }")
def compares_sizes(x: Array, m: int = -1) -> Array:
    return x[1:] if m in (-1, len(x) - 1) else np.eye(1, m, dtype=x.dtype)[0]


compares_sizes(array("f", 2, 9))
compares_sizes(array("f", 2, 9), dims={"m": 3})


@kernel.like(
    "x[n], w[k] -> d[n-1], twice[2*n], half[n//2], full[n+k-1], both[n*k], least[min(n,k)]",
    """
    d = x[1:] - x[:-1]
    twice[::2] = x; twice[1::2] = -x
    half = x[1::2]
    for i := range n { for j := range k { full[i+j] += x[i]*w[j]; both[i*k + j] = x[i]*w[j] } }
    least = x[:k] * w[:n]
    """,
)
def declared(x: Array, w: Array) -> tuple[Array, ...]:
    twice = np.stack([x, -x], axis=1).ravel()
    return np.diff(x), twice, x[1::2], np.convolve(x, w), np.outer(x, w).ravel(), x[: len(w)] * w[: len(x)]


declared(array("d", 2, 301), array("d", 7))
declared(array("d", 200, 4), array("d", 200, 2))
declared(array("d", 1), array("d", 3))

edges = kernel("edges", "e[n+1], x[n] -> y[n]", "y = x * (e[1:] - e[:-1])", lambda e, x: x * np.diff(e))
edges(array("f", 3, 8), array("f", 7))
edges(array("f", 1), array("f", 0))

solved = kernel(
    "solved",
    "flat[h*w], pairs[2*h + 1] -> out[h,w]",
    "for i := range h { for j := range w { out[i,j] = flat[i*w + j] + pairs[2*i] } }",
    lambda flat, pairs: flat.reshape(len(pairs) // 2, -1) + pairs[:-1:2, None],
)
solved(array("f", 5, 12), array("f", 7))

walk = kernel(
    "walk", "x[n] -> y[n-1]", "s = 0; for i := range n-1 { s += x[i+1] - x[i]; y[i] = s }", lambda x: x[1:] - x[0]
)
walk(array("f", 300, 100))  # whose rows have windows


@kernel.like(
    "x[n], k -> head[a], tail[b], change[c], made[d], sums[e], scaled",
    """
    head = x[:k]
    h = k // 2 + 1
    tail = x[h:]
    change = x[k+1:] - x[:-(k+1)]
    made = arange(2**(k % 3)) + len(zeros(min(k, 4)))
    sums = zeros(max(n - k + 1, 0))
    for i := range n - k + 1 { sums[i] = sum(x[i:i+k]) }
    scaled = k * 1.0
    """,
)
def from_scalar(x: Array, k: int) -> tuple[Array, Array, Array, Array, Array, float]:
    sums = np.array([x[i : i + k].sum() for i in range(len(x) - k + 1)], "d")
    return x[:k], x[k // 2 + 1 :], x[k + 1 :] - x[: -(k + 1)], np.arange(2 ** (k % 3)) + min(k, 4), sums, k * 1.0


for k in 3, 0, 20, 25, 2**50:
    from_scalar(array("f", 2, 20), k)

between = kernel(
    "between",
    "x[n], a, int32 b -> y[m], z[p], far[q]",
    "y = x[a:b]; z = x[:b*b]; far = x[a - a // 8 * 8:]",
    lambda x, a, b: (x[a:b], x[: np.int64(b * b).astype("i")], x[a % 8 :]),
)
for a, b in (2, 9), (-7, -2), (-(2**50) - 3, 2**16), (2**50 + 5, 3):
    between(array("f", 2, 12), a, b)


@kernel.like(
    "x[n], k -> y[n-k+1], z[k], groups[n//k]",
    "for i := range n-k+1 { y[i] = sum(x[i:i+k]) }; z = x[:k]; groups = x[:n//k]",
)
def scalar_in_signature(x: Array, k: int) -> tuple[Array, Array, Array]:
    return np.lib.stride_tricks.sliding_window_view(x, k).sum(axis=1), x[:k], x[: len(x) // k]


for k in 3, 1, 20:
    scalar_in_signature(array("f", 5, 20), k)


@kernel.like(
    "x[n], k -> y[m], z[p]",
    """
    if k > 0 && k < n { y = x[k:] } else if not (k < 0) { y = x[::2] } else { y = x }
    width = k
    if width < 1 { width = 1 } else if width > n // 2 { width = n // 2 }
    z = x[:width]
    """,
)
def chosen_by_scalar(x: Array, k: int) -> tuple[Array, Array]:
    y = x[k:] if 0 < k < len(x) else x[::2] if k >= 0 else x
    return y, x[: min(max(k, 1), len(x) // 2)]


for k in 3, -2, 0, 8, 11:
    chosen_by_scalar(array("f", 2, 11), k)
