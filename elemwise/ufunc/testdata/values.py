"""The operands that generate.py tries each function on."""
from math import inf, nan, pi

import ml_dtypes
import numpy as np

BF16 = np.dtype(ml_dtypes.bfloat16)
TYPES = "bool int8 uint8 int16 uint16 int32 uint32 int64 uint64 float16 bfloat16 float32 float64 complex64 complex128".split()


def dtype(name):
    return BF16 if name == "bfloat16" else np.dtype(name)


def join(real, imag, t):
    z = np.empty(np.broadcast(real, imag).shape, t)
    z.real, z.imag = real, imag  # real + 1j*imag would spoil infinities and the signs of zeros
    return z.ravel()


def awkward(name, few=False):
    """Zeros, NaN, infinities, subnormals, extremes and halves. With few, enough for a grid of pairs."""
    t = dtype(name)
    if t.kind == "b":
        return np.array([False, True])
    if t.kind in "iu":
        info = np.iinfo(t)
        near = [0, 1, 2, -1, -7, 12, info.bits, 2**53 + 1, info.max, info.min]
        near += [] if few else [3, 15, 25, -2, -100, info.bits - 1, 2049, 2**24 + 1, 2**63, info.max - 1]
        return np.array([n for n in dict.fromkeys(near) if info.min <= n <= info.max], t)
    info = ml_dtypes.finfo(t)
    most, least, normal, eps = (float(x) for x in (info.max, info.smallest_subnormal, info.tiny, info.eps))
    x = [0.0, -0.0, 1, -1, 0.5, -2.5, 3, inf, -inf, nan, most, -least]
    if t.kind != "c":
        more = [2, -3, 0.1, 1.5, -0.5, 100.7, 1 + eps, 1 - eps / 2, pi / 2, -most, normal, least, np.log(most) + 0.5]
        return np.array(x if few else x + more).astype(t)
    if few:
        z = [0, 1, -1, 2, -3, 0.5, 1j, -2.5 + 0.1j, 3 - 4j, 0.6 + 0.8j, 12, inf, -inf, nan, most, least]
        parts = [(-0.0, 0), (0, -0.0), (-4, -0.0), (1, inf), (-inf, inf), (2, nan), (inf, nan), (most, -most), (-least, normal), (most**0.6, most**0.6)]
        return np.concatenate([np.array(z, t), join(*zip(*parts), t)])
    x = np.array(x + [2, 1 + eps, -eps, pi / 2, -most, normal, most**0.6, np.log(most) + 0.25, -np.log(most) - 9, 30])
    return join(x[:, None], x, t)


def random(name, rng, count):
    t = dtype(name)
    if t.kind == "b":
        return rng.random(count) < 0.5
    if t.kind in "iu":
        info = np.iinfo(t)
        return rng.integers(info.min, info.max, count, t, endpoint=True) >> rng.integers(0, info.bits, count, t)
    info = ml_dtypes.finfo(t)

    def reals(kinds):
        signs = rng.choice([-1, 1], count)
        anywhere = signs * np.exp2(rng.uniform(info.minexp - info.nmant, info.maxexp, count))
        small = signs * np.exp2(rng.uniform(-info.nmant, 0, count))
        return np.choose(kinds, [rng.uniform(-1, 1, count), rng.normal(0, 3, count), rng.normal(0, 40, count), anywhere, small, 1 + small])

    kinds = rng.choice([0, 0, 1, 1, 2, 3, 4, 5], count)
    if t.kind != "c":
        return reals(kinds).astype(t)
    return join(reals(kinds), reals(np.where(rng.random(count) < 0.5, kinds, rng.permutation(kinds))), t)


def pairs(first, second, rng, count, few=False):
    """Every pair of awkward values, and then random pairs."""
    a, b = (awkward(t, few or dtype(t).kind == "c") for t in (first, second))
    a, b = np.repeat(a, len(b)), np.tile(b, len(a))
    return np.concatenate([a, random(first, rng, count)]), np.concatenate([b, random(second, rng, count)])
