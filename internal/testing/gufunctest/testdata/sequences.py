"""Bodies that walk along a core, where each step needs the ones before."""
import itertools

import numpy as np

from kernels import Kernels
from operands import Array, array, literal

kernel = Kernels()

LENGTHS = 1, 31, 32, 33, 100  # either side of a window


@kernel.like("(t),()->(t); x, k -> y", "s = x[0]; for i := range t { s = (1-k)*s + k*x[i]; y[i] = s }")
def ema(x: Array, k: float) -> Array:
    return np.array(list(itertools.accumulate(x, lambda s, v: (1 - k) * s + k * v, initial=x[0]))[1:])


for length in LENGTHS:
    ema(array("f", 70, length), 0.1)
for count in 0, 1, 257:
    ema(array("f", count, 64), 0.1)
x, decays = array("f", 70, 100), array("f", 70, low=1, scale=0.1)
ema(x, decays)
ema(x[0], decays)
ema(x[::-1, ::-1], decays)
ema(x[1:, 1::3], 0.3)
ema(x, 0.1, y=array("f", 72, 103)[1:-1, 1:-2])
ema(x, array("f", 100, low=1, scale=0.1), axis=(0,))
ema(array("d", 3, 5, 2001)[:, 1:], array("d", 4, low=1, scale=0.1))


@kernel.like("x[t], k -> y[t]", "y[0] = x[0]; for i := 1; i < t; i++ { y[i] = k*y[i-1] + x[i] - x[i-1] }")
def high_pass(x: Array, k: float) -> Array:
    y = x.copy()
    for i in range(1, len(x)):
        y[i] = k * y[i - 1] + x[i] - x[i - 1]
    return y


@kernel.like("reward[t], done[t], gamma -> y[t]", """
    g = 0
    for i := t - 1; i >= 0; i-- {
        g = done[i] ? reward[i] : reward[i] + gamma*g
        y[i] = g
    }""")
def discounted_returns(reward: Array, done: Array, gamma: float) -> Array:
    y, g = np.zeros_like(reward), 0
    for i in reversed(range(len(y))):
        y[i] = g = reward[i] if done[i] else reward[i] + gamma * g
    return y


@kernel.like("x[t] -> y[t]", """
    s = 0
    for i := range t { s = 0.5*s + x[i]; y[i] = s }
    for i := t - 2; i >= 0; i-- { y[i] += 0.5 * y[i+1] }""")
def there_and_back(x: Array) -> Array:
    for i in range(1, len(x)):
        x[i] += 0.5 * x[i - 1]
    for i in reversed(range(len(x) - 1)):
        x[i] += 0.5 * x[i + 1]
    return x


for length in LENGTHS:
    high_pass(array("f", 70, length), 0.9)
    discounted_returns(array("f", 70, length), array("?", 70, length, low=0, high=1), 0.99)
    there_and_back(array("f", 70, length))
there_and_back(array("f", 70, 0))

running_total = kernel("running_total_in_place", "x[t] -> x[t]", "for i := 1; i < t; i++ { x[i] += x[i-1] }", lambda x: x.cumsum(dtype=x.dtype))
running_total(array("i", 70, 33))
running_total(array("i", 70, 140)[1:, 3::2])

kernel("balance", "x[t] -> y[t]", "s = 0; for i := range t { assert x[i] > 0; s += x[i]; y[i] = s }", np.cumsum)(array("f", 70, 33, low=1))

# At the first step, i-1 is the last element.
kernel("circular_difference", "x[t] -> y[t]", "for i := range t { y[i] = x[i] - x[i-1] }", lambda x: x - np.roll(x, 1))(array("f", 70, 100))
kernel("long_lag", "x[t] -> y[t]", "for i := 40; i < t; i++ { y[i] = y[i-40] + x[i] }",
       lambda x: np.r_[np.zeros(40, "f"), x[40:].reshape(-1, 40).cumsum(0).ravel()])(array("f", 35, 160), y=array("f", 35, 160, seed=1))


@kernel.like("x[t], b[3], a[2], z[2] -> y[t], z[2]", """
    for i := range t {
        y[i] = b[0]*x[i] + z[0]
        z[0] = b[1]*x[i] - a[0]*y[i] + z[1]
        z[1] = b[2]*x[i] - a[1]*y[i]
    }""")
def biquad(x: Array, b: Array, a: Array, z: Array) -> tuple[Array, Array]:
    y = np.zeros_like(x)
    for i, v in enumerate(x):
        y[i] = b[0] * v + z[0]
        z[:] = b[1] * v - a[0] * y[i] + z[1], b[2] * v - a[1] * y[i]
    return y, z


biquad(array("f", 70, 100), literal([0.2, 0.4, 0.2], "f"), literal([-0.4, 0.2], "f"), array("f", 70, 2))


@kernel.like("x[t] -> y[t], worst", """
    peak = x[0]
    deepest = 0
    for i := range t {
        peak = max(peak, x[i])
        y[i] = peak - x[i]
        if y[i] > deepest { deepest = y[i] }
    }
    worst = deepest""")
def drawdown(x: Array) -> tuple[Array, Array]:
    y = np.maximum.accumulate(x) - x
    return y, y.max()


drawdown(array("h", 70, 65, high=999))

kernel("first_above", "x[t], limit -> int32 out", "out = -1; for i := range t { if x[i] > limit { out = i; break } }",
       lambda x, limit: np.int32(next(iter(np.flatnonzero(x > limit)), -1)))(array("f", 70, 100, high=99), array("f", 70, low=90, high=99))
kernel("until_zero", "x[t] -> y[t]", "for i := range t { if x[i] == 0 { break }; y[i] = x[i] }", lambda x: np.where((x != 0).cumprod(), x, 0))(
    array("B", 70, 100, low=0, high=50), y=array("B", 70, 100, low=1, seed=1))
kernel("keep_positive", "x[t] -> y[t], int32 count", """
    j = 0
    for i := range t {
        if x[i] <= 0 { continue }
        y[j] = x[i]
        j++
    }
    count = j""", lambda x: (np.pad(x[x > 0], (0, (x <= 0).sum())), np.int32((x > 0).sum())))(array("f", 70, 100))
kernel("horner", "c[n], x -> out", "s = 0; for i := range n { s = s*x + c[i] }; out = s", np.polyval)(array("d", 6), array("d", 300, scale=0.1))

sort = kernel("insertion_sort", "x[n] -> y[n]", """
    y = x
    for i := 1; i < n; i++ {
        j = i
        for j > 0 and y[j-1] > y[j] {
            y[j-1], y[j] = y[j], y[j-1]
            j--
        }
    }""", np.sort)
sort(array("f", 300, 5))
sort(array("f", 35, 40))

kernel("median_of_five", "x[5] -> out", """
    v = x.copy()
    for i := range 3 { for j := i + 1; j < 5; j++ { if v[j] < v[i] { v[i], v[j] = v[j], v[i] } } }
    out = v[2]""", np.median)(array("f", 300, 5))


@kernel.like("a, b -> y[n]", "y[0] = a; y[1] = b; for i := 2; i < n; i++ { y[i] = y[i-1] + y[i-2] }")
def fibonacci(a: Array, b: int, n: int) -> Array:
    y = [a, b]
    while len(y) < n:
        y.append(y[-1] + y[-2])
    return np.array(y)


fibonacci(array("l", 70), 1, dims={"n": 70})
fibonacci(array("l", 70), 1, y=array("l", 70, 2))

kernel("integrate_velocity", "v[t,3] -> x[t,3]", "s = zeros(3); for i := range t { s += v[i]; x[i] = s }", lambda v: v.cumsum(0))(array("d", 35, 40, 3))


@kernel.like("cost[m,n] -> best[m,n]", """
    best[0] = cumsum(cost[0])
    for i := 1; i < m; i++ {
        best[i,0] = best[i-1,0] + cost[i,0]
        for j := 1; j < n; j++ { best[i,j] = min(best[i-1,j], best[i,j-1]) + cost[i,j] }
    }""")
def cheapest_path(cost: Array) -> Array:
    best = np.pad(cost, (1, 0), constant_values=np.inf)
    best[0, 1] = 0
    for i, j in np.ndindex(cost.shape):
        best[i + 1, j + 1] += min(best[i, j + 1], best[i + 1, j])
    return best[1:, 1:]


cheapest_path(array("f", 35, 7, 12, low=1))


@kernel.like("x[t] -> T y[t], T count", "for i := range t { y[i] = x[i] - sum(y[:i]) }; count = t")
def typed_by_what_is_stored(x: Array) -> tuple[Array, Array]:
    """The zeros that are summed at first do not widen the type."""
    return np.diff(x, prepend=x.dtype.type(0)), x.dtype.type(len(x))


typed_by_what_is_stored(array("f", 5, 4))
