"""A workload, and the data that it runs on."""
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

type Array = Any  # of NumPy, CuPy, PyTorch or JAX
type Library = Any  # numpy, cupy, torch or jax.numpy
type Inputs = dict[str, Array | int | float]


class Data:
    """Seeded inputs, made by NumPy or CuPy. `big` shrinks the long axes for a run with no GPU."""

    def __init__(self, xp: Library, shrink: int = 1):
        self.xp, self.shrink, self.rng = xp, shrink, xp.random.default_rng(1)

    def big(self, n: int) -> int:
        return max(n // self.shrink, 3)

    def normal(self, *shape: int, dtype: str = "f4") -> Array:
        return self.rng.standard_normal(shape, dtype="f4").astype(dtype)

    def uniform(self, *shape: int, dtype: str = "f4", low: float = 0, high: float = 1) -> Array:
        return (self.rng.random(shape, dtype="f4") * (high - low) + low).astype(dtype)

    def ascending(self, n: int) -> Array:
        return self.xp.sort(self.normal(n))

    def below(self, limit: int, *shape: int, dtype: str = "i4") -> Array:
        return self.rng.integers(0, limit, shape).astype(dtype)


def arrays(inputs: Inputs) -> dict[str, Array]:
    return {name: value for name, value in inputs.items() if hasattr(value, "dtype")}


@dataclass
class Job:
    """A kernel, its inputs, and the same work in other libraries' words.

    `numpy`, `torch` and `jax` take the library and then the inputs by name. `numpy` is the right answer, and must run
    on CuPy too. It also runs on jax.numpy, unless there is a `jax`.
    """

    args: str
    body: str
    inputs: Callable[[Data], Inputs]
    numpy: Callable
    torch: Callable
    jax: Callable | None = None
    static: bool = True  # whether the shapes are known before the data is, as jax.jit needs
    tolerance: float = 2e-5  # of the largest result, against float64; 0 for the very bits of the inputs' precision
    cub: str | None = None  # the function of harness/cub.cu that does the same work

    def entry(self) -> dict[str, Any]:
        """The keys of a kernel file's table, but for the name and the operands."""
        return dict(args=self.args, body=self.body.strip())

    def note(self) -> str:
        """What a table of figures adds to the name."""
        return ""

    def outputs(self) -> list[str]:
        return re.findall(r"\w+", re.sub(r"\[.*?\]", "", self.args.split("->")[1]))

    def answers(self, xp: Library, inputs: Inputs) -> list[Array]:
        results = self.numpy(xp, **inputs)
        return [xp.asarray(a) for a in (results if isinstance(results, tuple) else (results,))]

    def precise_answers(self, xp: Library, inputs: Inputs) -> list[Array]:
        widened = {name: a.astype("f8") for name, a in arrays(inputs).items() if a.dtype.kind == "f"}
        return self.answers(xp, inputs | widened)

    def slack(self, xp: Library, want: Array, precise: Array) -> float:
        """How far an element may be from the precise answer. With 0, it must equal the one in its own type."""
        if want.dtype.kind != "f" or not self.tolerance:
            return 0
        share = max(self.tolerance, 2 * float(xp.finfo(want.dtype).eps))
        return share * float(abs(xp.nan_to_num(precise)).max())

    def check(self, xp: Library, inputs: Inputs, results: list[Array]) -> None:
        """Raises unless the results have NumPy's types, shapes and values."""
        answers = zip(self.outputs(), results, self.answers(xp, inputs), self.precise_answers(xp, inputs), strict=True)
        for name, got, want, precise in answers:
            if (got.dtype, got.shape) != (want.dtype, want.shape):
                raise ValueError(f"{name} is {got.dtype}{got.shape}, not {want.dtype}{want.shape}")
            if slack := self.slack(xp, want, precise):
                right = xp.isclose(got.astype("f8"), precise.astype("f8"), rtol=0, atol=slack, equal_nan=True)
            else:
                right = got == want
            if not right.all():
                raise ValueError(f"{int((~right).sum())} of the {got.size} elements of {name} are wrong")


def plain(args: str, body: str, inputs: Callable[[Data], Inputs], function: Callable, **options: Any) -> Job:
    """A workload whose function reads the same in every library."""
    return Job(args, body, inputs, function, function, **options)


def windows(xp: Library, x: Array, shape: Any, axis: Any) -> Array:
    return xp.lib.stride_tricks.sliding_window_view(x, shape, axis=axis)


def running_max(xp: Library, x: Array) -> Array:
    """maximum.accumulate along the last axis, which CuPy lacks."""
    x = x.copy()
    step = 1
    while step < x.shape[-1]:
        x[..., step:] = xp.maximum(x[..., step:], x[..., :-step])
        step *= 2
    return x


def jax() -> Any:
    """The jax module, which a run with no peers need not have."""
    import jax

    return jax
