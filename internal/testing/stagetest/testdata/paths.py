"""Bodies in which a name has one shape on every path for the sizes of the call, but not for all sizes."""
from typing import Any

import numpy as np

from workloads import Job, record_job


def relaxed(_: Any, u: np.ndarray) -> np.ndarray:
    for _ in range(3):
        u = np.pad(u[2:, 1:-1] + u[:-2, 1:-1], 1)
    return u


def shifted(_: Any, u: np.ndarray, v: np.ndarray) -> np.ndarray:
    while u[-1] < 90:
        u = np.concatenate((v[:1], u[:-1])) + v[:len(u)]
    return u


def written(_: Any, x: np.ndarray) -> np.ndarray:
    a = np.where(x[:, :1] > 50, x[:, :2] * 2, 0)
    a[:, 0] = 1
    return a


JOBS = {
    "padded in a loop": Job(
        "u[m,n] -> out[m,n]", "a = u; for i := range 3 { a = pad(a[2:, 1:-1] + a[:-2, 1:-1], 1) }; out = a",
        lambda d: dict(u=d.below(100, 67, 101)), relaxed, None),
    "joined until done": Job(
        "u[m], v[n] -> out[m]", "a = u; for a[-1] < 90 { a = concatenate((v[:1], a[:-1])) + v[:m] }; out = a",
        lambda d: dict(u=d.below(10, 3001), v=d.below(50, 3007)), shifted, None),
    "a column or a sum": Job(
        "x[m,n] -> out[m,n]", "a = x.max(axis=1, keepdims=true); if x[0, 0] % 2 == 0 { a = x[:, :1] }; out = x - a",
        lambda d: dict(x=d.below(100, 5, 67, 101)),
        lambda _, x: x - np.where(x[:, :1, :1] % 2 == 0, x[:, :, :1], x.max(2, keepdims=True)), None),
    "a small array or a slice": Job(
        "x[n] -> out[3]", "a = zeros(3, dtype=int32); for i := range 2 { a = x[-3:] + a[::-1] * 2 }; out = a",
        lambda d: dict(x=d.below(100, 5, 67)), lambda _, x: x[:, -3:] + x[:, :-4:-1] * 2, None),
    "written after an if": Job(
        "x[n] -> out[2]", "a = zeros(2, dtype=int32); if x[0] > 50 { a = x[:2] * 2 }; a[0] = 1; out = a",
        lambda d: dict(x=d.below(100, 9, 67)), written, None),
}


def cases() -> list[dict[str, Any]]:
    return [record_job(name, job, {}) for name, job in JOBS.items()]
