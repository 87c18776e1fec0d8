"""The benchmarks' whole NumPy functions, at small sizes."""
import dataclasses
import math
import pathlib
import sys
from typing import Any

import numpy as np

import record
from record import Formula

sys.path.append(str(pathlib.Path(__file__).parents[4] / "testdata/bench"))

from jobs import GROUPS
from jobs.job import Data, Job

# What stands for each size of a workload's inputs. Each core still has thousands of elements.
SIZES: dict[str, dict[int, int]] = {
    "power_step": {8192: 131},
    "centre_twice": {16384: 67, 4096: 101},
    "norm_gradient": {16384: 67, 4096: 101},
    "rolling_mean": {1024: 3, 65536: 5003},
    "first_past": {512: 3, 100000: 70999},
    "rotary": {32: 3, 16384: 37},
    "stack_columns": {1 << 25: 5003},
    "mean_pool": {128: 3, 1024: 92},
    "diffuse": {8192: 67, 4096: 101},
    "layer_norm_gradient": {65536: 67, 768: 101},
    "rms_norm_f16": {4: 2, 4096: 37, 5120: 131},
    "batch_norm": {256: 5, 64: 7, 56: 13},
    "group_norm": {384: 3, 128: 24, 32: 11},
    "instance_norm": {96: 3, 111: 23, 48: 11},
    "standardise_f64": {1_000_003: 211},
    "clip_by_norm": {14336: 67, 4096: 101},
    "rotate_half_f16": {8: 2, 4096: 37, 32: 5, 96: 26},
    "cross_entropy": {2048: 67, 50257: 101},
    "cross_entropy_gradient": {65536: 67, 1000: 101},
    "kl_divergence": {2048: 67, 32000: 101},
    "cosine_loss": {200_000: 67, 300: 101},
    "total_variation": {16: 2, 1080: 37, 1920: 53},
    "max_pool": {128: 2, 64: 3, 113: 71},
    "upsample": {4: 2, 256: 3, 100: 19, 152: 29, 200: 38, 304: 58},
    "pixel_shuffle": {8: 2, 64: 12, 270: 19, 480: 29},
    "heat_step_f64": {6001: 79},
    "sobel": {8: 2, 2160: 67, 3840: 101},
    "life_u8": {8192: 67, 16384: 101},
    "filter_3x3": {48: 2, 1000: 79},
    "jacobi": {4098: 67, 8196: 101},
    "wave": {5000: 79},
    "mandelbrot": {6000: 79},
    "window_mean": {500: 3, 100_003: 5003},
    "discounted_returns": {60_000: 37, 1000: 999},
    "offsets_i32": {50_000_000: 5003},
    "drawdown": {25_000: 67, 2520: 101},
    "summed_area": {24: 2, 1080: 67, 1920: 101},
    "sinkhorn": {8000: 67, 6000: 101},
    "conjugate_gradient": {30_000_000: 5003},
}


class Formulas(Data):
    """Makes each input a Formula of small sizes."""

    def __init__(self, sizes: dict[int, int]):
        super().__init__(np)
        self.sizes, self.made = sizes, 0

    def formula(self, shape: tuple[int, ...], dtype: str, low: int, high: int, scale: float) -> Formula:
        self.made += 1
        return Formula(np.dtype(dtype), tuple(self.sizes.get(n, n) for n in shape), self.made, low, high, scale)

    def normal(self, *shape: int, dtype: str = "f4") -> Formula:
        return self.uniform(*shape, dtype=dtype, low=-2, high=2)

    def uniform(self, *shape: int, dtype: str = "f4", low: float = 0, high: float = 1) -> Formula:
        scale = 2.0 ** math.floor(math.log2((high - low) / 1024))
        return self.formula(shape, dtype, round(low / scale), round(high / scale), scale)

    def below(self, limit: int, *shape: int, dtype: str = "i4") -> Formula:
        return self.formula(shape, dtype, 0, self.sizes.get(limit, limit) - 1, 1)


def record_job(name: str, job: Job, sizes: dict[int, int]) -> dict[str, Any]:
    formulas = job.inputs(Formulas(sizes))
    inputs = {key: value.array() if isinstance(value, Formula) else value for key, value in formulas.items()}
    pairs = zip(job.answers(np, inputs), job.precise_answers(np, inputs))
    return dict(Name=name, Signature=job.args, Body=job.body.strip(),
                Inputs=[record.operand(key, value) for key, value in formulas.items()],
                Answers=[record.answer(want, precise, job.slack(np, want, precise)) for want, precise in pairs])


def cases() -> list[dict[str, Any]]:
    jobs = GROUPS["functions"] | GROUPS["everyday"]
    # This one's function has its full sizes in it.
    jobs["mean_pool"] = dataclasses.replace(
        jobs["mean_pool"], numpy=lambda _, x: x.reshape(-1, 23, 4, 23, 4).mean((2, 4)))
    return [record_job(name, job, SIZES[name]) for name, job in jobs.items()]
