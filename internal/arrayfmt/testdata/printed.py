#!/usr/bin/env python3
"""Writes printed.txt: arrays, and what NumPy 2 prints for each.

Usage: printed.py > printed.txt

The output is a txtar archive. A file's name is an array's type, its shape and,
in hex, the elements that get printed; its content is str(array).
"""
import numpy as np

nan, inf = np.nan, np.inf
INTEGERS = "int8 uint8 int16 uint16 int32 uint32 int64 uint64".split()
FLOATS = "float16 float32 float64".split()

ROWS = [
    [0, 1.5, -2.25], [0.1, 1 / 3], [0.0, -0.0], [0.999999999, 0.5],
    [999], [1000], [999999], [1e6], [99999999], [1e8],  # each type's switch to exponents
    [1e-4], [9.9e-5], [1, 1000], [1, 1001], [0.001, 1],
    [1e-5, 1 / 3], [1e100, -1e-5], [2.0**-6, 2.0**-7], [2.0**-12], [2.0**-24],
    [nan], [nan, 1.5], [-inf, 1], [inf, nan, 1], [1e-5, inf, -0.0],
]
SCALARS = [0.0, -0.0, 1, 1 / 3, 1e-4, 2.5e-7, 999, 1000, 1e6, 1e15, 1e16, nan, -inf]
COMPLEX_ROWS = [
    [1 + 2j, -1.5 - 0.25j], [1e-5 + 1j, 1 / 3 + 100j], [1 + 1e9j],
    [complex(nan, nan), 1.5 - 2.25j, complex(1, -inf)], [complex(inf, inf), 1j],
]
COMPLEX_SCALARS = [0j, -2.5j, 1 + 0j, 1 / 3 - 1e20j, complex(0, nan), complex(nan, inf)]


def arrays():
    yield from (np.array(v) for v in (True, False, [True, True], [[True], [False]]))
    for t in INTEGERS:
        yield np.array([np.iinfo(t).min, 7, np.iinfo(t).max], t)
    yield np.array(-5, "int8")
    for t in FLOATS:
        yield from (np.array(v, t) for v in ROWS + SCALARS)
    for t in "complex64", "complex128":
        yield from (np.array(v, t) for v in COMPLEX_ROWS + COMPLEX_SCALARS)

    yield from (np.zeros(shape) for shape in [(0,), (3, 0), (0, 2000)])
    for shape in [(40,), (2, 26), (2, 2, 2, 2), (1, 1, 25), (1001,), (7, 200), (200, 6), (7, 2, 100)]:
        yield (np.arange(np.prod(shape)) % 97).astype("uint8").reshape(shape)
    yield np.arange(30, dtype="float16") / 8  # padding at the end of a wrapped line
    yield np.arange(2000) * 10**15  # a summary that wraps
    yield np.where(np.arange(2000) == 1000, 1e9, 1).astype("float32")  # hidden values set no width
    yield np.arange(3, dtype="int8").reshape((1,) * 39 + (3,))  # no room left on the line


def printed_elements(a):
    if a.size > 1000:
        for axis, n in enumerate(a.shape):
            if n > 6:
                a = a.take([0, 1, 2, -3, -2, -1], axis)
    return a


def write(a):
    shape = ",".join(map(str, a.shape))
    print(f"-- {a.dtype} [{shape}] 0x{printed_elements(a).tobytes().hex()} --\n{a!s}")


if __name__ == "__main__":
    print("Written by printed.py.")
    with np.errstate(over="ignore"):
        for a in arrays():
            write(a)
