"""Builds cub.cu, and times its routines on a workload's own data."""
import ctypes
import pathlib
import subprocess

from jobs.job import Data

from .catalogue import Workload
from .timing import microseconds
from .workers import Failure

SOURCE = pathlib.Path(__file__).with_suffix(".cu")


class Call(ctypes.Structure):
    """The struct of that name in cub.cu."""

    _fields_ = [
        ("workspace", ctypes.c_void_p),
        ("workspace_bytes", ctypes.c_size_t),
        *((name, ctypes.c_void_p) for name in ("keys", "sorted", "places", "order", "row_starts")),
        ("count", ctypes.c_int),
        ("rows", ctypes.c_int),
    ]


def build(library: pathlib.Path) -> None:
    """Compiles for this machine's GPU, unless the library is already there."""
    if library.exists():
        return
    flags = ["-O3", "-std=c++17", "-arch=native", "-shared", "-Xcompiler=-fPIC"]
    done = subprocess.run(["nvcc", *flags, SOURCE, "-o", library], capture_output=True, text=True)
    if done.returncode:
        raise Failure(done.stderr.strip())


def measure(library: pathlib.Path, workload: Workload, shrink: int) -> float:
    """Runs in a worker. The workspace, the outputs and the indices to be sorted are made beforehand."""
    import cupy as cp

    job = workload.job
    routine = getattr(ctypes.CDLL(str(library)), job.cub)
    keys = job.inputs(Data(cp, shrink))["x"]
    length = keys.shape[-1]
    sorted_keys, places, order = cp.empty_like(keys), cp.arange(length, dtype="i8"), cp.empty(length, "i8")
    row_starts = cp.arange(0, keys.size + 1, length, dtype="i4")
    addresses = [a.data.ptr for a in (keys, sorted_keys, places, order, row_starts)]
    call = Call(None, 0, *addresses, keys.size, keys.size // length)

    def run() -> None:
        if status := routine(ctypes.byref(call)):
            raise Failure(f"{job.cub} gave CUDA error {status}")

    run()
    workspace = cp.empty(call.workspace_bytes, "u1")
    call.workspace = workspace.data.ptr
    time = microseconds(run, lambda _: cp.cuda.Device().synchronize())
    result = order if job.cub.startswith("argsort") else sorted_keys
    if not (result == job.numpy(cp, x=keys)).all():
        raise Failure(f"{job.cub} gave a wrong result")
    return time
