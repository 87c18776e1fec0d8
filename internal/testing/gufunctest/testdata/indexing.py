"""Bodies that pick elements and slices, and outputs with dimensions of their own."""
import numpy as np

from kernels import Kernels
from operands import Array, array, literal

kernel = Kernels()

saxpy = kernel("saxpy", "(),(t),(t)->(t); a, x, y -> out", "for i := range t { out[i] = a*x[i] + y[i] }", lambda a, x, y: a * x + y)
x, y = array("f", 70, 33), array("f", 70, 33, seed=1)
saxpy(0.1, x, y)
saxpy(array("f", 70, scale=0.1), x, y[0])
saxpy(2.0, array("f", 20_001), array("f", 20_001)[::-1])

saxpy = kernel("saxpy_on_rows", "(),(t),(t)->(t); a, x, y -> out", "out = a*x + y", lambda a, x, y: a * x + y)
saxpy(0.1, x, y)
saxpy(array("f", 5, 1, scale=0.1), x[:, 1:], y[::-1, :-1], out=array("f", 5, 70, 34)[..., 1:-1])
saxpy(array("f", 33), x, y[:, 0], axis=(0,))
saxpy(0.1, x[:0], y[:0])

formulas = kernel("formulas", "(n0),(n1)->(n); x, p -> y", """
    y[0] = p[1] * x[0]**2
    y[2] = exp(-p[0]*x[1]) + sin(pi*x[0])
    y[-1] = y[0] - y[2]""", lambda x, p, n: np.array(
        [a := p[1] * x[0] ** 2, 0, b := np.exp(-p[0] * x[1]) + np.sin(np.pi * x[0]), *[0] * (n - 4), a - b]), 1e-13)
formulas(array("d", 40, 2, scale=0.1), literal([0.5, 3], "d"), dims={"n": 5})
formulas(array("d", 2, scale=0.1), array("d", 10, 3, scale=0.1), y=array("d", 10, 20))

look_up = kernel("look_up", "table[k], i -> out", "out = table[i]", lambda table, i: table[i])
look_up(array("f", 5), array("i", 1000, low=-5, high=4))
look_up(array("h", 256, high=999), array("B", 30, 33, low=0, high=255))
look_up(array("f", 300, 40), array("l", 300, low=-40, high=39))
look_up(array("f", 300, 40), -1)

take = kernel("take", "x[n], i[k] -> y[k]", "y = x[i]", np.take)
take(array("f", 70, 6), array("l", 70, 4, low=-6, high=5))
take(array("f", 2, 1000), array("l", 5000, low=-1000, high=999))
take(array("f", 3, 0), array("l", 0))
kernel("embedding_bag", "table[v,d], words[k] -> y[d]", "y = table[words].sum(axis=0)", lambda table, words: table[words].sum(0))(
    array("f", 50, 33), array("i", 40, 7, low=0, high=49))
kernel("pick_columns", "a[m,n], j[k] -> b[m,k]", "b = a[:, j]", lambda a, j: a[:, j])(array("f", 40, 3, 8), array("b", 5, low=-8, high=7))
kernel("guarded_look_up", "table[k], i -> out", "out = 0 <= i < k ? table[i] : -1", lambda table, i: table[i] if 0 <= i < len(table) else np.float32(-1))(
    array("f", 5, low=1), array("i", 200))
kernel("value_at_peak", "key[n], value[n] -> out", "out = value[argmax(key)]", lambda key, value: value[key.argmax()])(
    array("f", 5, 3000, high=9999), array("i", 3000, high=9999))
kernel("roll", "x[n], k -> y[n]", "y = x[(arange(n) - k) % n]", np.roll)(array("f", 40, 50), array("i", 40, low=-99, high=99))

kernel("interpolate", "x, xs[n], ys[n] -> out", """
    lo, hi = 0, n - 1
    for hi - lo > 1 {
        mid = (lo + hi) // 2
        if xs[mid] <= x { lo = mid } else { hi = mid }
    }
    out = ys[lo] + (ys[hi] - ys[lo]) * clip((x - xs[lo]) / (xs[hi] - xs[lo]), 0, 1)""", np.interp, 1e-13)(
    array("d", 200, low=-20, high=999, scale=0.25), literal(np.arange(15) ** 2, "d"), array("d", 15))

histogram = kernel("histogram", "x[n] -> int32 counts[bins]", "for i := range n { counts[x[i]] += 1 }",
                   lambda x, bins: np.bincount(x, minlength=bins).astype("i"))
histogram(array("B", 70, 100, low=0, high=5), dims={"bins": 7})
histogram(array("B", 3, 1000, low=0, high=255), counts=array("i", 3, 256))
kernel("one_hot", "label -> float32 y[n]", "y[label] = 1", lambda label, n: np.eye(n, dtype="f")[label])(array("i", 300, low=0), y=array("f", 300, 10))
linspace = kernel("linspace", "lo, hi -> y[n]", "y = lo + (hi - lo) * arange(n) / (n - 1)", lambda lo, hi, n: np.linspace(lo, hi, n), 1e-13)
for n in 0, 5, 20_000:
    linspace(array("d", 3), 10.0, dims={"n": n})

convolve = kernel("convolve", "x[n], w[k] -> y[m]", "for i := range n { for j := range k { y[i+j] += x[i] * w[j] } }", lambda x, w, m: np.convolve(x, w))
convolve(array("f", 300, 6), array("f", 3), dims={"m": 8})
convolve(array("f", 70, 100), array("f", 70, 5), y=array("f", 70, 104))
convolve = kernel("convolve_by_windows", "x[n], w[k] -> y[m]", "for i := range m { y[i] = sum(x[i:i+k] * w[::-1]) }",
                  lambda x, w, m: np.convolve(x, w, "valid"))
convolve(array("f", 70, 100), array("f", 5), dims={"m": 96})
convolve(array("f", 10_000), array("f", 65), dims={"m": 9936})
kernel("convolve_by_shifts", "x[n], w[k] -> y[m]", "for j := range k { y[j:j+n] += w[j] * x }", lambda x, w, m: np.convolve(x, w))(
    array("i", 3, 700), array("i", 4), dims={"m": 703})

diff = kernel("diff", "x[n] -> y[m]", "y = x[1:] - x[:-1]", lambda x, m: np.diff(x))
for count, n in (70, 1), (300, 4), (2, 20_001):
    diff(array("f", count, n), dims={"m": n - 1})
kernel("flip", "a[m,n] -> b[m,n]", "b = a[::-1, ::-1]", np.flip)(array("h", 3, 33, 35))
kernel("concatenate", "a[m], b[n] -> c[k]", "c[:m] = a; c[m:] = b", lambda a, b, k: np.concatenate([a, b]))(array("i", 70, 3), array("f", 4), dims={"k": 7})
kernel("interleave", "a[n], b[n] -> c[k]", "c[::2] = a; c[1::2] = b", lambda a, b, k: np.stack([a, b], 1).ravel())(x, y, dims={"k": 66})
kernel("pad", "a[m,n] -> b[p,q]", "b[1:-1, 1:-1] = a", lambda a, p, q: np.pad(a, 1))(array("f", 5, 20, 31), b=array("f", 5, 22, 33))
kernel("gray", "image[h,w,3] -> y[h,w]", "y = 0.25*image[..., 0] + 0.5*image[..., 1] + 0.25*image[..., -1]", lambda image: image @ [0.25, 0.5, 0.25])(
    array("B", 2, 20, 31, 3, low=0, high=255))
kernel("head_and_tail", "x[n], k -> head, tail", "head = sum(x[:k]); tail = sum(x[-10:])", lambda x, k: (x[:k].sum(), x[-10:].sum()))(
    array("f", 200, 6), array("i", 200))


@kernel.like("u[m,n] -> v[m,n]", """
    v = u
    v[1:-1, 1:-1] = (u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:]) / 4""")
def jacobi_step(u: Array) -> Array:
    u[1:-1, 1:-1] = (u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:]) / 4
    return u


jacobi_step(array("f", 70, 2, 5))
jacobi_step(array("f", 2, 130, 67))


@kernel.like("x[n] -> y[n], last", "y = 2*x; y[0] = y[-1]; last = sum(y)")
def read_back(x: Array) -> tuple[Array, Array]:
    y = 2 * x
    y[0] = y[-1]
    return y, y.sum()


read_back(array("f", 2, 20_000))


@kernel.like("x[n] -> x[n], before", "first = x[0]; x -= first; before = first")
def rebase(x: Array) -> tuple[Array, Array]:
    return x - x[0], x[0]


rebase(array("f", 2, 20_000, low=1))

kernel("homogeneous", "x[3] -> y[4]", "v = ones(4); v[:3] = x; w = zeros_like(v); w[::-1] = v; y = w", lambda x: np.append(x, 1)[::-1])(array("d", 70, 3))

kernel("slice_of_one_in_a_branch", "x[n], k -> y[n]", "if k > 0 { y = x - x[1:2] }", lambda x, k: (x - x[1:2]) * (k > 0))(array("f", 9, 5), array("i", 9))
kernel("choice_of_slices", "x[n], k -> out", "out = sum(k > 0 ? x[:k] : 1) + sum(n > 1 ? x[1:] : x[:-1])",
       lambda x, k: (x[:k].sum() if k > 0 else np.float32(len(x[:k]))) + x[1:].sum())(array("f", 9, 5), array("i", 9))
kernel("far_counter", "x[n] -> out", "s = x[0]; for i := 2**47; i < 2**47 + 3; i++ { s += 1 }; out = s", lambda x: x[0] + 3)(array("i", 2, 1))


@kernel.like("x[3] -> y[2,3]", "s = zeros((2,3)); row = s[1]; row += x; y = s; top, bottom = y[0], y[1]; top[0] = bottom[2]")
def rows_are_views(x: Array) -> Array:
    return np.array([[x[2], 0, 0], x])


rows_are_views(array("d", 5, 3))
