"""Compiles and times workloads on CuPy, PyTorch and JAX. Only workers import this."""
import functools
import os
from collections.abc import Callable
from typing import Any

# Many workers share the GPU's memory and the host's cores.
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
os.environ.setdefault("TORCHINDUCTOR_COMPILE_THREADS", "1")

import cupy as cp
import jax
import jax.numpy as jnp
import torch
import torch._dynamo

from jobs.job import Data, Inputs, arrays

from .catalogue import Workload
from .timing import microseconds

jax.config.update("jax_enable_x64", True)
jax.config.update("jax_default_matmul_precision", "highest")
torch._dynamo.config.capture_dynamic_output_shape_ops = True
torch._dynamo.config.recompile_limit = 200  # past it, a function that workloads share would silently run eagerly

# What this worker has compiled. It holds no arrays, so the GPU's memory is free between calls.
compiled: dict[tuple[str, Workload], Callable] = {}


def wait(result: Any) -> None:
    jax.block_until_ready(result)
    torch.cuda.synchronize()


def prepare(peer: str, workload: Workload, inputs: Inputs) -> Callable[[], Any]:
    """Returns a peer's call, which it compiles the first time. Scalars are constants to the compilers."""
    job, key = workload.job, (peer, workload)
    if peer == "cupy":
        return lambda: job.numpy(cp, **inputs)

    if peer == "jax":
        on_jax = {name: jnp.from_dlpack(a) for name, a in arrays(inputs).items()}
        if key not in compiled:
            constants = {name: value for name, value in inputs.items() if name not in on_jax}
            function = job.jax or job.numpy
            compiled[key] = jax.jit(lambda **a: function(jnp, **constants, **a)).lower(**on_jax).compile()
        return functools.partial(compiled[key], **on_jax)

    on_torch = inputs | {name: torch.from_dlpack(a) for name, a in arrays(inputs).items()}
    if peer == "torch":
        return lambda: job.torch(torch, **on_torch)
    if key not in compiled:
        function = torch.compile(job.torch, dynamic=False)
        function(torch, **on_torch)
        compiled[key] = function
    return functools.partial(compiled[key], torch, **on_torch)


def attempt(workload: Workload, peers: list[str], shrink: int, timed: bool) -> dict[str, float | str]:
    inputs = workload.job.inputs(Data(cp, shrink))
    cp.cuda.Device().synchronize()
    cp.get_default_memory_pool().free_all_blocks()
    row: dict[str, float | str] = {}
    for peer in peers:
        try:
            call = prepare(peer, workload, inputs)
            if timed:
                row[peer] = microseconds(call, wait)
        except Exception as error:  # one peer's failure should not lose the others' figures
            row[peer] = f"{type(error).__name__}: {error}"
    return row


def measure(workload: Workload, peers: list[str], shrink: int, timed: bool) -> dict[str, float | str]:
    """Compiles for each peer, and times it if asked to. Returns each one's microseconds, or its error."""
    try:
        return attempt(workload, [peer for peer in peers if peer != "jax" or workload.job.static], shrink, timed)
    finally:
        try:
            torch.cuda.synchronize()
        except RuntimeError:
            os._exit(1)  # a fault on the GPU would fail all later workloads of this process
        cp.get_default_memory_pool().free_all_blocks()
        torch.cuda.empty_cache()
