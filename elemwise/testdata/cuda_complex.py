#!/usr/bin/env python3
"""Writes cuda_complex.json.gz: what NumPy 2.5 gives for expressions in CUDA C, of the complex z and w and the real r."""
import gzip
import json
import pathlib

import numpy as np

z = np.array([3 + 4j, -1.5 + 0.25j, 0.125 - 2j, -0.5 - 0.75j, -4 + 0j])
w = np.array([1 - 2j, 0.5 + 0.5j, -3 + 1j, 2 + 0j, 0.25j])
r = np.array([2, 0.5, -1.25, 3, 0.75])

cases = {f"{name}(z)": getattr(np, name)(z) for name in "real imag abs conj sqrt exp log log10 sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh".split()}
cases |= {
    "z.real() - 2 * z.imag()": z.real - 2 * z.imag,
    "z.real - 2 * z.imag": z.real - 2 * z.imag,
    "(z * w).real() + (&z)->imag ()": (z * w).real + z.imag,
    "(t.real(r), t)": r + 1j * z.imag,
    "(t.imag(t.real()), t)": z.real + 1j * z.real,
    "(t.real = r, t.imag *= 2, t)": r + 2j * z.imag,
    "(sincos(r, &t.imag, &t.real), t)": np.exp(1j * r),
    "max(z.real, r) + (r > 0 ? z.imag : 0)": np.maximum(z.real, r) + np.where(r > 0, z.imag, 0),
    "arg(z)": np.angle(z),
    "norm(z)": abs(z) ** 2,
    "proj(z) + isinf(proj(T(r / 0, 1)).real())": z + 1,
    "polar(abs(z), r)": abs(z) * np.exp(1j * r),
    "polar(2.0, 1) + polar(r)": 2 * np.exp(1j) + r,
    "pow(z, w)": z**w,
    "pow(z, 3) + pow(w, 0.5)": z**3 + w**0.5,
    "pow(2, z) + pow(r, 2)": 2**z + r**2,
    "pow(complex<float>(z), complex<double>(w))": z**w,
    "z + r - (2 - w)": z + r - (2 - w),
    "2.5f * z * r / 4 + r / w": 2.5 * z * r / 4 + r / w,
    "+z / -w": z / -w,
    "(t += w, t -= 1, t *= r, t /= w, t *= w + 1, t /= 2.0, t)": (z + w - 1) * r / w * (w + 1) / 2,
    "(t = r, t)": r,
    "(z == -4) + 2 * (w != 2.0) + 4 * (z == complex<double>(3, 4))": (z == -4) + 2 * (w != 2) + 4 * (z == 3 + 4j),
    "complex<float>(z) * complex<double>(0, 1) - complex64(w)": z * 1j - w,
    "thrust::exp(thrust::complex<float>(0, r)) * pycuda::abs(z)": np.exp(1j * r) * abs(z),
    "T::value_type(0.5) + sizeof(abs(complex64(z))) + sizeof(exp(complex64(z)))": np.full(5, 12.5),
    "isnan(T(1, sqrt(r))) + 2 * isinf(T(1 / (r - 2), 0)) + 4 * isfinite(T(0, 1 / (r - 3))) + 8 * isnan(r)": (r < 0) + 2 * (r == 2) + 4 * (r != 3),
    "abs(r) + exp(r) + abs(-3)": abs(r) + np.exp(r) + 3,
}


def pairs(values):
    return np.stack([np.real(values), np.imag(values)], axis=-1).astype(float).ravel().tolist()


answers = {"z": pairs(z), "w": pairs(w), "r": r.tolist(), "cases": {text: pairs(values) for text, values in cases.items()}}
pathlib.Path(__file__).with_name("cuda_complex.json.gz").write_bytes(gzip.compress(json.dumps(answers).encode(), mtime=0))
