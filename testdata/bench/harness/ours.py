"""Runs, checks and times workloads through the gpuelem command."""
import importlib
import json
import pathlib
import subprocess
from dataclasses import dataclass
from typing import Any

import numpy as np

from jobs.job import Array, Data, Inputs, arrays

from .catalogue import Workload
from .workers import Failure


class Placeholders(Data):
    """Inputs of full size that take no memory."""

    def normal(self, *shape: int, dtype: str = "f4") -> Array:
        return np.broadcast_to(np.zeros((), dtype), shape)

    def uniform(self, *shape: int, dtype: str = "f4", low: float = 0, high: float = 1) -> Array:
        return self.normal(*shape, dtype=dtype)

    def below(self, limit: int, *shape: int, dtype: str = "i4") -> Array:
        return self.normal(*shape, dtype=dtype)


def scalars(inputs: Inputs) -> dict[str, str]:
    return {name: repr(value) for name, value in inputs.items() if name not in arrays(inputs)}


def words(workload: Workload, operands: dict[str, str]) -> list[str]:
    job = workload.job
    return ["--args", job.args, job.body.strip(), *(f"{name}={value}" for name, value in operands.items())]


@dataclass(frozen=True)
class Command:
    """The gpuelem binary, and a folder for its operands."""

    binary: str
    folder: pathlib.Path
    device: str
    timeout: float

    def run(self, *argv: str) -> subprocess.CompletedProcess:
        try:
            return subprocess.run([self.binary, *argv], capture_output=True, text=True, timeout=self.timeout)
        except subprocess.TimeoutExpired:
            raise Failure(f"gpuelem {argv[0]} took over {self.timeout:.0f} s") from None

    def output(self, *argv: str) -> str:
        done = self.run(*argv)
        if done.returncode:
            raise Failure(done.stderr.strip())
        return done.stdout

    def dump(self, workload: Workload, form: str, shrink: int) -> str:
        inputs = workload.job.inputs(Placeholders(np, shrink))
        operands = {name: f"{a.dtype}[{','.join(map(str, a.shape))}]" for name, a in arrays(inputs).items()}
        return self.output("dump", "--emit", form, *words(workload, operands | scalars(inputs)))

    def check(self, workload: Workload, shrink: int) -> dict[str, str]:
        """Compares one run with NumPy's answers, or CuPy's on a GPU. Returns the operands, whose files stay."""
        xp = importlib.import_module("numpy" if self.device == "cpu" else "cupy")
        job = workload.job
        folder = self.folder / workload.name
        folder.mkdir(exist_ok=True)
        saved = {name: folder / f"out_{name}.npy" for name in job.outputs()}
        try:
            inputs = job.inputs(Data(xp, shrink))
            operands = scalars(inputs)
            for name, array in arrays(inputs).items():
                operands[name] = str(folder / f"{name}.npy")
                xp.save(operands[name], array)
            flags = [f"-o{name}={path}" for name, path in saved.items()]
            self.output("run", "--device", self.device, *flags, *words(workload, operands))
            job.check(xp, inputs, [xp.asarray(np.load(path)) for path in saved.values()])
            return operands
        finally:
            for path in saved.values():
                path.unlink(missing_ok=True)

    def bench(self, calls: dict[Workload, dict[str, str]]) -> tuple[dict[str, Any], str]:
        """Times several workloads in one process. Returns the JSON of those that ran, and the others' errors."""
        lines = []
        for workload, operands in calls.items():
            keys = dict(name=workload.name, args=workload.job.args, body=workload.job.body.strip())
            keys |= {f"operands.{name}": value for name, value in operands.items()}
            lines += ["[[kernel]]", *(f"{key} = {json.dumps(value)}" for key, value in keys.items())]
        path = self.folder / "kernels.toml"
        path.write_text("\n".join(lines))
        try:
            done = self.run("bench", str(path), "--json", "--device", self.device)
        except Failure as failure:
            return {"us": {}}, str(failure)
        return json.loads(done.stdout) if done.stdout.strip() else {"us": {}}, done.stderr.strip()


def check_on_gpu(command: Command, workload: Workload, shrink: int) -> dict[str, str]:
    """Command.check, after which the worker holds no GPU memory."""
    import cupy

    try:
        return command.check(workload, shrink)
    finally:
        cupy.get_default_memory_pool().free_all_blocks()
        cupy.get_default_pinned_memory_pool().free_all_blocks()
