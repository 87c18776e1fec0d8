"""Runs, checks and times workloads through the gpuelem command."""
import itertools
import json
import os
import pathlib
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from typing import Any

import numpy as np

from jobs.job import Array, Data, Inputs, Library, arrays

from .catalogue import Workload
from .report import Report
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
    entry = workload.job.entry()
    flags = [f"--{key}={entry[key]}" for key in ("args", "axis") if key in entry]
    flags += [f"--dim={name}={size}" for name, size in entry.get("dim", {}).items()]
    return [*flags, entry.get("ufunc") or entry["body"], *(f"{name}={value}" for name, value in operands.items())]


def table(keys: dict[str, Any]) -> list[str]:
    """The lines of an entry in a kernel file."""
    lines = ["[[kernel]]"]
    for key, value in keys.items():
        if isinstance(value, dict):
            lines += [f"{key}.{name} = {json.dumps(item)}" for name, item in value.items()]
        else:
            lines.append(f"{key} = {json.dumps(value)}")
    return lines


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

    def input_path(self, workload: Workload, name: str) -> pathlib.Path:
        return self.folder / workload.name / f"{name}.npy"

    def check(self, workload: Workload, shrink: int, xp: Library = np) -> dict[str, str]:
        """Compares one run with the answers of NumPy or CuPy. Returns the operands, whose files stay."""
        job = workload.job
        folder = self.folder / workload.name
        folder.mkdir(exist_ok=True)
        saved = {name: folder / f"out_{name}.npy" for name in job.outputs()}
        try:
            inputs = job.inputs(Data(xp, shrink))
            operands = scalars(inputs)
            for name, array in arrays(inputs).items():
                operands[name] = str(self.input_path(workload, name))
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
            lines += table(dict(name=workload.name, **workload.job.entry(), operands=operands))
        path = self.folder / "kernels.toml"
        path.write_text("\n".join(lines))
        try:
            done = self.run("bench", str(path), "--json", "--device", self.device)
        except Failure as failure:
            return {"us": {}}, str(failure)
        return json.loads(done.stdout) if done.stdout.strip() else {"us": {}}, done.stderr.strip()

    def time_all(self, calls: dict[Workload, dict[str, str]], at_once: int, report: Report) -> None:
        """Starting a process takes longer than timing a workload. Those that a shared one loses get their own."""
        batches = list(itertools.batched(calls, at_once))
        while batches:
            batch = batches.pop(0)
            figures, errors = self.bench({workload: calls[workload] for workload in batch})
            rows = figures.pop("us")
            report.json.update(figures)
            for workload in batch:
                for who, figure in rows.get(workload.name, {}).items():
                    report.add(workload.name, who, figure)
                if workload.name not in rows and len(batch) > 1:
                    batches.append((workload,))
                elif workload.name not in rows:
                    report.add(workload.name, "gpuelem", errors)


def operand_folder(size: int) -> tempfile.TemporaryDirectory:
    """In memory, if so many bytes fit there."""
    fits = os.path.isdir("/dev/shm") and shutil.disk_usage("/dev/shm").free > size
    return tempfile.TemporaryDirectory(dir="/dev/shm" if fits else None)


def check_on_gpu(command: Command, workload: Workload, shrink: int) -> dict[str, str]:
    """Command.check with CuPy, after which the worker holds no GPU memory."""
    import cupy

    try:
        return command.check(workload, shrink, cupy)
    finally:
        cupy.get_default_memory_pool().free_all_blocks()
        cupy.get_default_pinned_memory_pool().free_all_blocks()
