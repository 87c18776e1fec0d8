#!/usr/bin/env python3
"""Writes the files beside it, with NumPy 2 and ml_dtypes."""
import os
from pathlib import Path

import ml_dtypes  # noqa: F401 - gives NumPy its bfloat16
import numpy as np

TYPES = """bool int8 uint8 int16 uint16 int32 uint32 int64 uint64
float16 bfloat16 float32 float64 complex64 complex128""".split()

os.chdir(Path(__file__).parent)
grid = np.arange(6).reshape(2, 3)

for name in TYPES:
    np.save(name, (grid - 2j if "complex" in name else grid).astype(name))
np.save("fortran", np.asfortranarray(grid, "int32"))
np.save("strided", grid.astype("int32")[::-1, ::2])
np.save("scalar", np.float64(2.5))
np.save("empty", np.zeros((0, 3), "float32"))
np.save("many_axes", np.ones((1,) * 64, "uint8"))

# Other spellings of the arrays above.
np.save("big_int32", grid.astype(">i4"))
np.save("big_complex64", (grid - 2j).astype(">c8"))
np.save("loose_bool", grid.astype("uint8").view(bool))
for major in 2, 3:
    with open(f"version{major}.npy", "wb") as f:
        np.lib.format.write_array(f, grid.astype("int32"), (major, 0))

# Files that hold no plain array of numbers.
np.savez("archive", grid=grid)
np.save("objects", np.array([None]))
np.save("records", np.zeros(1, [("x", "f4"), ("y", "i4")]))
np.save("strings", np.array(["one"]))
np.save("dates", np.array(["2000-01-01"], "datetime64[D]"))
