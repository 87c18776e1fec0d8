"""What the modules that make cases share."""
import base64
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

Case = dict[str, Any]
rng = np.random.default_rng(25)


def encode(value: Any) -> dict[str, Any]:
    array = np.asarray(value)
    return {"type": array.dtype.name, "shape": array.shape, "data": base64.b64encode(array.tobytes()).decode()}


def quietly(function: Callable[..., Any], *operands: Any, **named: Any) -> Any:
    with np.errstate(all="ignore"), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return function(*operands, **named)


def call(function: Callable[..., Any], inputs: dict[str, np.ndarray]) -> Case:
    """Applies a function to each core. The first axis of every input counts the cores."""
    cores = zip(*(array.copy() for array in inputs.values()))
    results = [quietly(function, *core) for core in cores]
    outputs = zip(*results) if isinstance(results[0], tuple) else [results]
    return {
        "inputs": {name: encode(array) for name, array in inputs.items()},
        "outputs": [encode(np.array(output)) for output in outputs],
    }


def kernel(name: str, kind: str, signature: str, body: str, function: Callable[..., Any], *calls: Case) -> Case:
    """Makes a case. The kind is the one that must run the kernel, or empty if any may."""
    answers = [call(function, inputs) for inputs in calls]
    return {"name": name, "kind": kind, "signature": signature, "body": body, "calls": answers}


def floats(*shape: int, dtype: str = "float64") -> np.ndarray:
    return rng.normal(size=shape).astype(dtype)


def integers(low: int, high: int, *shape: int, dtype: str = "int64") -> np.ndarray:
    return rng.integers(low, high, size=shape).astype(dtype)
