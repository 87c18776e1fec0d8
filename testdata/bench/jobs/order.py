"""Sorting, selection and searching. All results but nucleus's must be exact."""
from collections.abc import Callable

from .job import Array, Data, Inputs, Job, Library, plain


def sorting(inputs: Callable[[Data], Inputs], cub: str) -> Job:
    """PyTorch has no sort of values alone, so its time includes the indices."""
    return Job("x[n] -> out[n]", "out = sort(x)", inputs,
               lambda xp, x: xp.sort(x), lambda t, x: x.sort().values, tolerance=0, cub=cub)


def nucleus(xp: Library, x: Array) -> Array:
    """The least probability among the likeliest tokens that make up 90%."""
    weights = xp.exp(x - x.max(1, keepdims=True))
    falling = xp.sort(weights / weights.sum(1, keepdims=True))[:, ::-1]
    return xp.where(falling.cumsum(1) - falling < 0.9, falling, 1).min(1)


def nucleus_torch(t: Library, x: Array) -> Array:
    falling = x.softmax(1).sort(descending=True).values
    return t.where(falling.cumsum(1) - falling < 0.9, falling, 1).amin(1)


# The medians are of odd lengths, since PyTorch's takes the lower of two middle elements.
JOBS: dict[str, Job] = {
    "sort": sorting(lambda d: dict(x=d.normal(d.big(1 << 26))), "sort_float32"),
    "argsort": Job(
        "x[n] -> out[n]", "out = argsort(x)", lambda d: dict(x=d.normal(d.big(1 << 26))),
        lambda xp, x: xp.argsort(x, kind="stable"), lambda t, x: x.argsort(stable=True),
        lambda xp, x: xp.argsort(x, stable=True), cub="argsort_float32"),
    "sort_ids": sorting(lambda d: dict(x=d.below(1 << 20, d.big(1 << 25), dtype="i8")), "sort_int64"),
    "sort_short_rows": sorting(lambda d: dict(x=d.normal(d.big(1 << 20), 64)), "sort_rows_float32"),
    "sort_rows": sorting(lambda d: dict(x=d.normal(d.big(1 << 14), 4096)), "sort_rows_float32"),
    "median": Job(
        "x[n] -> out", "out = median(x)", lambda d: dict(x=d.normal(d.big(1 << 26) | 1)),
        lambda xp, x: xp.median(x), lambda t, x: x.median(), tolerance=0),
    "median_rows": Job(
        "x[n] -> out", "out = median(x)", lambda d: dict(x=d.normal(d.big(1 << 16), 1001)),
        lambda xp, x: xp.median(x, 1), lambda t, x: x.median(1).values, tolerance=0),
    "top_1000": Job(
        "x[n] -> out[k]", "out = sort(x)[::-1][:1000]", lambda d: dict(x=d.normal(d.big(2048), 50257)),
        lambda xp, x: xp.sort(x)[:, ::-1][:, :1000], lambda t, x: x.topk(1000).values, tolerance=0),
    "searchsorted": plain(
        "edges[k], x[n] -> out[n]", "out = searchsorted(edges, x)",
        lambda d: dict(edges=d.ascending(1 << 20), x=d.normal(d.big(1 << 26))),
        lambda xp, edges, x: xp.searchsorted(edges, x)),
    "nucleus": Job(
        "x[n] -> out",
        "w = exp(x - max(x)); p = sort(w / sum(w))[::-1]; out = min(where(cumsum(p) - p < 0.9, p, 1))",
        lambda d: dict(x=d.normal(d.big(256), 128256) * 3), nucleus, nucleus_torch, tolerance=2e-3),
}
