"""Calls of the ready kernels of the prelude's reductions."""
from typing import Any

import numpy as np

from cases import Case, encode, floats, integers, quietly
from composites import NAMES

cases: list[Case] = []


def case(name: str, *, axis: Any = None, keepdims: bool = False, dtype: str = "", **inputs: Any) -> None:
    """Makes a call. The operands have the names that they have in Python, and where is the mask."""
    options = {"axis": axis, "keepdims": keepdims or None, "dtype": dtype or None}
    given = {option: value for option, value in options.items() if value is not None}
    function, _, mode = name.partition("_") if name.startswith("convolve") else (name, "", "")
    want = quietly(NAMES[function], **inputs, **given, **({"mode": mode} if mode else {}))
    cases.append({
        "name": name, "axes": None if axis is None else np.atleast_1d(axis).tolist(),
        "keepdims": keepdims, "dtype": dtype,
        "inputs": {key: encode(value) for key, value in inputs.items() if isinstance(value, np.ndarray)},
        "scalars": {key: value for key, value in inputs.items() if not isinstance(value, np.ndarray)},
        "outputs": [encode(want)],
    })


x = floats(3, 4, 4, dtype="float32")
holes = np.where(floats(3, 4, 4) > 1, np.nan, x)

case("norm", x=x)
case("norm", x=x, axis=1, keepdims=True)
for order in (0, 1, 2.5):
    case("norm", x=x, axis=-1, ord=order)
case("logsumexp", a=x, axis=(0, 2))
case("logsumexp", a=x, b=abs(x[0, 0]), axis=1)
case("softmax", x=x)
case("softmax", x=x, axis=1)
case("log_softmax", x=x, axis=0)
case("average", a=integers(0, 9, 3, 4))
case("average", a=x, weights=abs(x))
case("average", a=x, weights=abs(x[0, 0]), axis=1, keepdims=True)
case("ptp", a=x, axis=0)
case("count_nonzero", a=integers(0, 2, 3, 4), axis=1)
case("allclose", a=x, b=x[0])
case("allclose", a=x, b=x[0], atol=9.0)
for other in (x.copy(), -x, x[:1], x.ravel()):
    case("array_equal", a1=x, a2=other)
case("array_equal", a1=x[:0], a2=x[:0])
case("array_equal", a1=x[:0], a2=x[:, :0])
case("array_equal", a1=holes, a2=holes, equal_nan=True)
case("array_equal", a1=np.zeros(2, bool), a2=np.zeros(1, bool))
for name in ("convolve", "convolve_same", "convolve_valid"):
    case(name, a=floats(3), v=floats(8))
for name in "nansum nanprod nanmean nanvar nanstd nanmin nanmax nanargmin nanargmax nancumsum nancumprod".split():
    case(name, a=holes, axis=1)
case("nanargmax", a=holes)
case("nancumsum", a=holes)
case("nansum", a=holes, axis=(0, 1), keepdims=True, dtype="float64", where=x[0] > 0, initial=2.0)
case("nanvar", a=holes, axis=2, ddof=3)
case("nanmax", a=holes, axis=0, initial=0.5, where=x < 1)
