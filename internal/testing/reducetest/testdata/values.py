"""The data that both sides make from one formula, and how results are stored. See values_test.go."""
import base64
import math
import zlib

import ml_dtypes
import numpy as np

BF16 = np.dtype(ml_dtypes.bfloat16)
TYPES = "bool int8 uint8 int16 uint16 int32 uint32 int64 uint64 float16 bfloat16 float32 float64 complex64 complex128".split()
MOST_STORED = 128  # elements of a result
SCANS = {"cumsum": np.add, "cumprod": np.multiply, "cummin": np.minimum, "cummax": np.maximum}
REDUCTIONS = "sum prod min max all any argmin argmax mean var std".split()


def function(name):
    """Returns NumPy's function, or for cummin and cummax, which it lacks, one like its cumsum."""
    return getattr(np, name, None) or (lambda x, axis=None: SCANS[name].accumulate(x.ravel() if axis is None else x, axis or 0))


def scrambled(seed, size):
    h = (np.arange(size, dtype="I") + np.uint32(seed * 7919)) * np.uint32(0x9E3779B1)
    h = (h ^ h >> 15) * np.uint32(0x85EBCA6B)
    return h ^ h >> 13


def steps(seed, size):
    h = scrambled(seed, size)
    magnitude = (1 + np.bitwise_count((h & -h) - 1) // 2).astype("f")
    return np.where(h >> 31, -magnitude, magnitude)


def digest(*arrays):
    return zlib.crc32(b"".join(np.ascontiguousarray(x).tobytes() for x in arrays))


def encode(x):
    return {"type": x.dtype.name, "shape": x.shape, "data": base64.b64encode(np.ascontiguousarray(x).tobytes()).decode()}


def answer(x, tolerance=0, least=0):
    """Stores a result. Of a large one it keeps a few elements and, if the bits must match, a digest."""
    x = np.asarray(x)
    every = 1 if x.size <= MOST_STORED else math.ceil(x.size / (24 if tolerance else 4)) | 1
    stored = encode(x.ravel()[::every]) | {"shape": x.shape, "every": every}
    if tolerance and x.dtype.kind not in "biu":
        return stored | {"tolerance": max(tolerance, float(ml_dtypes.finfo(x.dtype).eps)), "least": least}
    return stored | ({"digest": digest(x)} if every > 1 else {})


def in_float32(f, x):
    """Computes as gpuelem does with the half types: in float32, with one rounding at the end."""
    if x.dtype not in (BF16, np.float16):
        return np.asarray(f(x))
    out = np.asarray(f(x.astype("f")))
    return out.astype(x.dtype) if out.dtype == "f" else out


def view(x, index):
    return eval(f"x[{index}]")


def merged(x, axes):
    """Returns x with the given axes as one, which is the last."""
    moved = np.moveaxis(x, axes, range(-len(axes), 0))
    return moved.reshape(*moved.shape[: x.ndim - len(axes)], math.prod(x.shape[axis] for axis in axes))


def along(f, x, axes):
    """Applies f, which keeps the shape, to the given axes taken together in C order."""
    last = range(-len(axes), 0)
    return np.moveaxis(f(merged(x, axes)).reshape(np.moveaxis(x, axes, last).shape), last, axes)
