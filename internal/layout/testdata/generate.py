#!/usr/bin/env python3
"""Writes numpy.json.gz: the views, reshapes and order='K' layouts that NumPy gives."""
import gzip
import json
import pathlib
import random

import numpy as np

rng = random.Random(1)


def random_index(rank):
    def bound():
        return rng.choice(["", "", str(rng.randint(-7, 7))])

    def item():
        step = rng.choice(["", "", ":-1", ":2", ":-2", ":3", ":-5", ":0"][: 8 if rng.random() < 0.1 else 7])
        return rng.choices([f"{bound()}:{bound()}{step}", str(rng.randint(-5, 5)), "None", "..."], [10, 2, 1, 1])[0]

    return ", ".join(item() for _ in range(rng.randint(1, rank + 1)))


def describe(x):
    return {"shape": x.shape, "strides": [s // 8 for s in x.strides], "offset": int(x.flat[0]) if x.size else 0}


def answer(view):
    try:
        x = np.asarray(view())
    except (IndexError, ValueError):
        return None
    return {"shape": x.shape, "elements": x.ravel().tolist()}


def random_view(shape):
    """An array of the given shape, with its axes permuted, stepped and reversed. Each element is its offset."""
    order = rng.sample(range(len(shape)), len(shape))
    steps = [rng.choice([1, 1, 1, 1, 2, -1]) for _ in shape]
    sizes = [shape[axis] * abs(steps[axis]) for axis in order]
    x = np.arange(np.prod(sizes, dtype=int)).reshape(sizes).transpose(np.argsort(order))
    return x[tuple(slice(None, None, step) for step in steps)]


def random_shape():
    return [rng.choice([1, 2, 3, 4, 6]) for _ in range(rng.randint(1, 4))]


def random_factors(n):
    shape = []
    for _ in range(rng.randint(0, 3)):
        shape.append(rng.choice([d for d in range(1, n + 1) if n % d == 0]))
        n //= shape[-1]
    return shape + [rng.choice([n, n, -1, n + 1])]


answers = {"index": [], "reshape": [], "order": []}
for _ in range(600):
    x = random_view(random_shape())
    index = random_index(x.ndim)
    answers["index"].append({"of": describe(x), "index": index, "want": answer(lambda: eval(f"x[{index}]"))})
    shape = random_factors(x.size)
    answers["reshape"].append({"of": describe(x), "shape": shape, "want": answer(lambda: x.reshape(shape, copy=False))})
    inputs = [random_view([rng.choice([n, n, 1]) for n in x.shape[rng.randrange(x.ndim):]]) for _ in range(rng.randint(1, 2))] + [x]
    out = np.nditer(inputs + [None], order="K").operands[-1]
    answers["order"].append({"inputs": [describe(a) for a in inputs], "want": describe(out) | {"offset": 0}})
pathlib.Path(__file__).with_name("numpy.json.gz").write_bytes(gzip.compress(json.dumps(answers).encode(), mtime=0))
