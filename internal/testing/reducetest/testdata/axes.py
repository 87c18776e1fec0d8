"""Every reduction and scan over every subset of up to four axes."""
import itertools

import numpy as np

from values import REDUCTIONS, SCANS, along, answer, encode, function, merged

SHAPES = [(7,), (4, 5), (3, 1, 6), (3, 4, 2, 5)]


def data(name, shape, rng):
    """Sums and products of these are exact, and all and any give both answers."""
    choices = {"all": [0] + [1, -2] * 5, "any": [0] * 10 + [-3], "prod": [1, -1, 2, 0.5, -4, 0.25]}
    return rng.choice(choices.get(name.removeprefix("cum"), range(-9, 10)), shape).astype("f")


def result(name, x, axes):
    f = function(name)
    if axes is None:
        return f(x)
    if name in SCANS:
        return along(lambda rows: f(rows, axis=-1), x, axes)
    return f(merged(x, axes), axis=-1) if name.startswith("arg") else f(x, axis=axes)


def cases():
    rng = np.random.default_rng(1)
    for name, shape in itertools.product([*REDUCTIONS, *SCANS], SHAPES):
        x, tolerance = data(name, shape, rng), 2e-6 * (name in ("var", "std"))
        subsets = [None, *(s for size in range(len(shape) + 1) for s in itertools.combinations(range(len(shape)), size))]
        results = [{"axes": axes, "want": answer(result(name, x, axes), tolerance)} for axes in subsets]
        yield {"function": name, "x": encode(x), "results": results}
