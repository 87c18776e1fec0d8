#!/usr/bin/env python3
"""Writes ../names.txt: the names that other libraries have. It needs NumPy 2.5, SciPy and Go."""
import importlib
import pathlib
import re
import subprocess
import textwrap

import numpy as np

PYTHON = """builtins math cmath operator random statistics numpy numpy.linalg numpy.fft numpy.random numpy.ma numpy.lib.scimath
    numpy.lib.stride_tricks
    scipy.special scipy.linalg scipy.fft scipy.signal scipy.stats scipy.ndimage scipy.integrate scipy.spatial.distance"""
GO = "math math/cmplx math/bits"

# C has each of these with an f and an l too.
C = """acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf erfc exp exp2 exp10 expm1 fabs fdim floor fma fmax fmin fmod
    frexp hypot ilogb ldexp lgamma llrint llround log log10 log1p log2 logb lrint lround modf nan nearbyint nextafter nexttoward pow remainder
    remquo rint round scalb scalbln scalbn sin sinh sincos sqrt tan tanh tgamma trunc j0 j1 jn y0 y1 yn drem gamma finite isnan isinf significand
    acospi asinpi atanpi atan2pi cospi sinpi tanpi sincospi exp2m1 exp10m1 log2p1 log10p1 logp1 compoundn pown powr rootn rsqrt roundeven
    fmaximum fminimum fmaxmag fminmag nextup nextdown llogb fadd fsub fmul fdiv ffma fsqrt dadd dsub dmul ddiv dfma dsqrt
    cabs cacos cacosh carg casin casinh catan catanh ccos ccosh cexp cimag clog clog10 conj cpow cproj creal csin csinh csqrt ctan ctanh
    cyl_bessel_i0 cyl_bessel_i1 erfcinv erfcx erfinv norm norm3d norm4d normcdf normcdfinv rcbrt rhypot rnorm rnorm3d rnorm4d"""

OTHERS = """
    div ldiv lldiv imaxabs rand srand fpclassify isnormal isgreater isgreaterequal isless islessequal islessgreater isunordered sizeof
    proj polar lerp midpoint clz ctz ffs rotl rotr countl_zero countr_zero umin umax llmin llmax ullmin ullmax
    __clz __clzll __ffs __ffsll __brev __brevll __mulhi __umulhi __mul24 __byte_perm __sincosf __float_as_int __int_as_float
    __syncthreads atomicAdd atomicMin atomicMax atomicCAS
    step smoothstep mix fract frac mad rcp inversesqrt normalize reflect length sind cosd tand asind acosd atand coth sech csch acot acoth
    sgn signum rem idiv ilog ilog2 ipow cis cummean cumavg argwhere append cap make new
    relu6 leaky_relu prelu rrelu elu selu celu glu geglu swiglu mish hardswish hardsigmoid hard_sigmoid hardtanh hardshrink softshrink
    tanhshrink softsign softmin log_softmax logcumsumexp threshold dropout layer_norm batch_norm group_norm rms_norm one_hot embedding linear
    conv1d conv2d conv3d max_pool2d avg_pool2d cross_entropy mse_loss l1_loss cosine_similarity cdist bmm mv addmm addcmul addcdiv clamp_max
    gather scatter scatter_add index_select masked_fill cat chunk unsqueeze permute expand contiguous detach clone numel dim to t H mH cpu cuda
    eq ne lt le gt ge aminmax kthvalue msort mvlgamma igamma igammac randn_like rand_like stop_gradient reduce_sum reduce_mean reduce_max reduce_min
    int2 int4 uint2 uint4 int128 uint128 float8 float80 float96 float128 float256 complex32 complex192 complex256 bfloat8 tfloat32
    NZERO PZERO infty nat NaT nil null NULL FLT_MIN DBL_MIN UINT_MAX LONG_MAX LONG_MIN LLONG_MAX LLONG_MIN ULLONG_MAX CHAR_BIT
"""

names = set(OTHERS.split()) | {name + suffix for name in C.split() for suffix in ("", "f", "l")}
for holder in [np.ndarray, np.ufunc, np.random.Generator, *map(importlib.import_module, PYTHON.split())]:
    names |= {name for name in getattr(holder, "__all__", dir(holder)) if name[0].islower() or name == "mT"}
for package in GO.split():
    listing = subprocess.run(["go", "doc", "-all", package], capture_output=True, text=True, check=True).stdout
    names |= set(re.findall(r"^(?:func |\t(?=\w+ += ))(\w+)", listing, re.MULTILINE))

pathlib.Path(__file__).parent.with_name("names.txt").write_text(textwrap.fill(" ".join(sorted(names)), 140) + "\n")
