"""The operands of each type. Each has 8 rows, and a row is a vector of 3 or a 3×3 matrix."""
import base64

import numpy as np

INTEGERS = ["int8", "uint8", "int64"]
TYPES = ["bool", *INTEGERS, "float32", "float64", "complex64"]


def vectors(t):
    nan, inf = np.nan, np.inf
    if t == "bool":
        return np.array([[row >> bit & 1 for bit in range(3)] for row in range(8)], t)
    if t in INTEGERS:
        return np.array([[30, 40, 0], [1, 2, 3], [-128, 127, -1], [7, 0, 0], [100, 90, 80], [-3, 5, -20], [1, 1, 1], [16, 2, 9]]).astype(t)
    if t == "complex64":
        return np.array([[3 + 4j, 1 - 2j, 0], [1j, -1, 0.5], [-2 - 1j, 2, 1 + 1j], [nan, 1, 2j], [0.25, -0.5j, 3], [1, complex(1, nan), 1], [-4, 2 - 3j, 1], [1, 2, 3]], t)
    under_half, large_odd = np.nextafter(np.array(0.5, t), 0), 2.0 ** np.finfo(t).nmant + 1
    return np.array([[0.5, 1.5, 2.5], [-0.5, -2.5, under_half], [30, 40, 0], [nan, 1, 2], [inf, -inf, 0.25], [large_odd, -0.75, 0.125], [-3, 0.875, 1], [7, -6.25, 4]], t)


def operands(t):
    x = vectors(t)
    y, z = np.roll(x, 2, axis=0)[:, ::-1], np.roll(x, 5, axis=0)
    tame = np.where(abs(x + 0.0) < 200, x, x[2, 1]).astype(t)
    a = np.stack([np.roll(tame, turn, axis=0) for turn in range(3)], axis=1)
    return {"x": x, "y": y, "z": z, "u": tame, "v": np.roll(tame, 3, axis=0), "a": a, "b": a[::-1].mT, "i": np.tile([2, 0, -2], (8, 1))}


def answer(expression, t, names):
    """Evaluates an expression for each row."""
    rows = [{name: array[row] for name, array in operands(t).items()} for row in range(8)]
    with np.errstate(all="ignore"):
        return np.array([eval(expression, {**vars(np), "np": np, **names, **row}) for row in rows])


def encode(array):
    return {"type": array.dtype.name, "shape": array.shape, "data": base64.b64encode(array.tobytes()).decode()}
