"""Times the sweep's cases on CuPy and PyTorch, in a worker. Each is imported only where it is needed."""
import functools
import os
import time
from collections.abc import Callable
from typing import Any

import numpy as np

from .case import typed
from .catalogue import Workload
from .ours import Command
from .timing import microseconds

BATCH_US = 4000
HOPELESS_SECONDS = 0.1  # of the GPU's time, after which a call is not repeated


def start() -> None:
    """Imports both peers and opens the GPU, which is slow."""
    import cupy
    import torch

    torch.zeros(1, device="cuda")
    cupy.zeros(1)


def load(command: Command, workload: Workload) -> dict[str, np.ndarray]:
    """The inputs that gpuelem was checked on."""
    paths = {name: command.input_path(workload, name) for name in workload.job.keys["operands"]}
    return {name: typed(np.load(path, mmap_mode="c")) for name, path in paths.items()}


def on_cupy(workload: Workload, inputs: dict[str, np.ndarray]) -> Callable[[], Any]:
    import cupy

    return functools.partial(workload.job.numpy, cupy, **{name: cupy.asarray(a) for name, a in inputs.items()})


def on_torch(workload: Workload, inputs: dict[str, np.ndarray]) -> Callable[[], Any]:
    import torch

    # PyTorch does not know ml_dtypes' bfloat16, so the elements travel as bytes.
    tensors = {name: torch.from_numpy(a.view("u1")).cuda().view(getattr(torch, a.dtype.name))
               for name, a in inputs.items()}
    return functools.partial(workload.job.torch, torch, **tensors)


def wait(_: Any = None) -> None:
    import cupy

    cupy.cuda.runtime.deviceSynchronize()


def compile_cupy(command: Command, workload: Workload) -> None:
    """Puts a case's kernels in CuPy's cache on disk, for the worker that times it."""
    import cupy

    try:
        on_cupy(workload, load(command, workload))()
        wait()
    finally:
        cupy.get_default_memory_pool().free_all_blocks()


def time_call(call: Callable[[], Any]) -> float:
    call()
    returned = time.perf_counter()
    wait()
    waited = time.perf_counter() - returned
    return waited * 1e6 if waited > HOPELESS_SECONDS else microseconds(call, wait, BATCH_US)


def measure(command: Command, workload: Workload) -> dict[str, float | str]:
    """Returns each peer's microseconds, or its error."""
    inputs = load(command, workload)
    row: dict[str, float | str] = {}
    for peer, prepare in ("torch", on_torch), ("cupy", on_cupy):
        try:
            row[peer] = time_call(prepare(workload, inputs))
        except Exception as error:  # such as a type that the peer lacks
            row[peer] = f"{type(error).__name__}: {error}"
    try:
        wait()
    except RuntimeError:
        os._exit(1)  # a fault on the GPU would fail all later cases of this process
    return row
