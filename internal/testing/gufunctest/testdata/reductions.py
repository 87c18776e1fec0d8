"""Reductions and scans of whole cores, along their axes, and inside loops."""
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from kernels import Kernels
from operands import Array, array

kernel = Kernels()


@kernel.like("(m,n)->(); int32 a -> int32 out; float32 a -> float32 out; float64 a -> float64 out", "out = a.sum()")
def total(a: Array) -> Array:
    return a.sum(dtype=next(t for t in "ifd" if np.can_cast(a.dtype, t)))


for t in "ifd":
    total(array(t, 300, 3, 4), out=array(t, 300))
for t in "hel":  # each takes another of the signatures
    total(array(t, 20, 3, 4))
for shape in (40, 9, 11), (3, 70, 65), (1, 700, 301), (5, 0, 4), (0, 3, 4):
    total(array("f", *shape))
total(array("f", 2, 301, 400)[:, 1:, ::-3], out=array("f", 5)[1::2])
total(array("f", 30, 70, 11), axis=(0, 2))

column_means = kernel("column_means", "a[m,n] -> y[n]", "y = a.mean(axis=0)", lambda a: a.mean(axis=0), 1e-6)
for shape in (60, 5, 4), (2, 300, 100), (1, 50_000, 3):
    column_means(array("f", *shape, low=0))

row_peaks = kernel("row_peaks", "a[m,n] -> peak[m], place[m]", "peak = max(a, axis=1); place = a.argmax(axis=-1)", lambda a: (a.max(1), a.argmax(1)))
row_peaks(array("h", 70, 3, 5))
row_peaks(array("h", 2, 5, 3000, low=-999, high=999))

darkest = kernel("darkest_pixel", "a[h,w] -> row, column", "row, column = divmod(argmin(a), w)", lambda a: np.unravel_index(a.argmin(), a.shape))
darkest(array("f", 70, 4, 6))
darkest(array("f", 300, 2, 200, low=-9999, high=9999), axis=(2, 0))

kernel("range_of", "x[n] -> low, high", "low = x.min(); high = x.max()", lambda x: (x.min(), x.max()))(array("h", 5, 1000, low=-9999, high=9999))
kernel("minimax", "a[m,n] -> out", "out = a.max(axis=1).min()", lambda a: a.max(1).min())(array("i", 5, 40, 7, low=-999, high=999))
kernel("full_rows", "a[m,n] -> full[m], used[n]", "full = all(a, axis=1); used = a.any(axis=0)", lambda a: (a.all(1), a.any(0)))(
    array("?", 70, 2, 3, low=0, high=1))
kernel("row_products", "a[m,n] -> y[m]", "y = prod(a, axis=1)", lambda a: a.prod(1))(array("b", 40, 3, 6))
kernel("volume_profile", "a[d,h,w] -> y[h]", "y = a.sum(axis=2).sum(axis=0)", lambda a: a.sum((0, 2)))(array("B", 3, 5, 9, 33, low=0, high=255))
kernel("frobenius_normalize", "a[m,n] -> b[m,n]", "b = a / sqrt(sum(a*a))", lambda a: a / np.sqrt((a * a).sum()))(array("f", 3, 40, 50))

standardize = kernel("standardize", "a[m,n] -> z[m,n]", "z = (a - a.mean(axis=0)) / std(a, axis=0)", lambda a: (a - a.mean(0)) / a.std(0), 1e-5)
standardize(array("f", 10, 8, 3))
standardize(array("f", 2, 90, 35))
kernel("row_variances", "a[m,n] -> y[m,1]", "y = a.var(axis=1, ddof=1, keepdims=true)", lambda a: a.var(1, ddof=1, keepdims=True), 1e-12)(
    array("i", 20, 4, 50))


@kernel.like("a[m,n] -> y[m,n]", "w = exp(a - a.max(axis=1, keepdims=true)); y = w / w.sum(axis=1, keepdims=true)", 1e-5)
def row_softmax(a: Array) -> Array:
    w = np.exp(a - a.max(1, keepdims=True))
    return w / w.sum(1, keepdims=True)


row_softmax(array("f", 20, 3, 4, scale=0.25))
row_softmax(array("f", 2, 3, 40, scale=0.25))

kernel("covariance", "x[m,n] -> c[n,n]", "d = x - mean(x, axis=0); c = d.T @ d / (m - 1)", lambda x: np.cov(x.T), 1e-12)(array("d", 5, 60, 4))
kernel("distances", "x[n,d] -> y[n,n]", "y = ((x[:, None] - x[None, :])**2).sum(axis=-1)", lambda x: ((x[:, None] - x) ** 2).sum(-1))(
    array("f", 3, 37, 3))
kernel("nearest_center", "x[d], centers[k,d] -> out", "out = argmin(sum((centers - x)**2, axis=1))", lambda x, c: ((c - x) ** 2).sum(1).argmin())(
    array("f", 300, 3), array("f", 20, 3))
kernel("centroid", "x[n] -> out", "out = sum(arange(n) * x) / sum(x)", lambda x: (np.arange(len(x)) * x).sum() / x.sum())(array("d", 7, 500, low=1))

trapezoid = kernel("trapezoid", "y[n], x[n] -> out", "out = sum((y[1:] + y[:-1]) * (x[1:] - x[:-1])) / 2", np.trapezoid)
for shape in (70, 1), (40, 100), (1, 100_001):
    trapezoid(array("f", *shape), array("f", shape[1]))

kernel("moving_maximum", "x[n] -> y[n]", "for i := range n { y[i] = x[max(i - 4, 0):i+1].max() }",
       lambda x: sliding_window_view(np.pad(x, (4, 0), "edge"), 5).max(1))(array("f", 40, 50))
kernel("autocorrelation", "x[n] -> r[lags]", "for k := range lags { r[k] = x[k:] @ x[:n-k] }",
       lambda x, lags: np.correlate(x, x, "full")[len(x) - 1 :][:lags])(array("f", 3, 2000), dims={"lags": 6})
kernel("max_pool", "a[h,w] -> b[p,q]", "for i := range p { for j := range q { b[i,j] = max(a[2*i:2*i+2, 2*j:2*j+2]) } }",
       lambda a, p, q: a.reshape(p, 2, q, 2).max((1, 3)))(array("f", 5, 12, 10), dims={"p": 6, "q": 5})

column_cumsum = kernel("column_cumsum", "a[m,n] -> b[m,n]", "b = cumsum(a, axis=0)", lambda a: a.cumsum(0))
column_cumsum(array("i", 70, 3, 4))
column_cumsum(array("i", 2, 100, 37))
kernel("offsets", "counts[n] -> y[n]", "y[1:] = cumsum(counts[:-1])", lambda counts: counts.cumsum() - counts)(array("i", 5, 300, low=0))
kernel("suffix_maximum", "x[n] -> y[n]", "y[::-1] = cummax(x[::-1])", lambda x: np.maximum.accumulate(x[::-1])[::-1])(array("f", 40, 33, high=999))
