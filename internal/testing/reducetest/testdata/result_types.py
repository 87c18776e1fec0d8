"""The type that each reduction and fold gives for each type, or "-" where NumPy refuses."""
import numpy as np

from values import REDUCTIONS, SCANS, TYPES, function

BINARY = sorted({f.__name__ for f in vars(np).values() if isinstance(f, np.ufunc) and f.nin == 2 and not f.signature})
METHODS = {"reduce": (), "accumulate": (), "reduceat": ([0],)}


def row(f, dtype=None):
    """bfloat16 has the types that float16 does."""

    def result(t):
        options = {"dtype": dtype.replace("bfloat", "float")} if dtype else {}
        try:
            name = np.asarray(f(np.ones((2, 2), t.replace("bfloat", "float")), **options)).dtype.name
        except (TypeError, ValueError):
            return "-"
        return "bfloat16" if name == "float16" and (dtype or t) == "bfloat16" else name

    return {"dtype": dtype, "want": " ".join(map(result, TYPES))}


def cases():
    for name in [*REDUCTIONS, *SCANS]:
        yield {"ufunc": name} | row(function(name))
    for name in "sum prod mean cumsum cumprod".split():
        yield from ({"ufunc": name} | row(function(name), t) for t in TYPES)
    for name in "var", "std":  # which take only a float type here
        yield from ({"ufunc": name} | row(function(name), t) for t in TYPES if "float" in t)
    for name in BINARY:
        for method, rest in METHODS.items():
            if (name, method) == ("ldexp", "reduce"):
                continue  # NumPy folds integers into a float, and here both operands have one type
            for t in [None, "int16", "float32"]:
                yield {"ufunc": name, "method": method} | row(lambda x, **kw: getattr(getattr(np, name), method)(x, *rest, **kw), t)
