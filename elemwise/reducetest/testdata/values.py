"""The data that both sides make from one formula, and how results are stored. See values_test.go."""
import zlib

import numpy as np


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


def view(x, index):
    return eval(f"x[{index}]")


def along(f, x, axes):
    """Applies f, which keeps the shape, to the given axes taken together in C order."""
    last = range(-len(axes), 0)
    moved = np.moveaxis(x, axes, last)
    return np.moveaxis(f(merged(x, axes)).reshape(moved.shape), last, axes)


def merged(x, axes):
    """Returns x with the given axes as one, which is the last."""
    moved = np.moveaxis(x, axes, range(-len(axes), 0))
    return moved.reshape(*moved.shape[: x.ndim - len(axes)], -1)
