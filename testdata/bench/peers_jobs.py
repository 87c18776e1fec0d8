#!/usr/bin/env python3
"""Checks and times the workloads in jobs/ on gpuelem, and times them on CuPy, PyTorch, torch.compile, JAX and CUB.

    peers_jobs.py --gpuelem PATH -o all.json                 everything, on a GPU
    peers_jobs.py --gpuelem PATH --peers-from all.json wave  gpuelem alone, beside the peers' earlier figures
    peers_jobs.py --gpuelem PATH --cpu everyday              only checks, at small sizes, with NumPy and no GPU
    peers_jobs.py --gpuelem PATH --dump plan functions       only prints each plan, at full size

Figures are microseconds a call, the median of 5 batches. "floor" is the inputs read once and the outputs written once
at the rate of a 1 GiB copy. TF32 is off for everyone. Workers check and compile side by side, and then one workload
is timed at a time. The peers tune their kernels as they compile, so `--workers 1` gives them the quietest GPU.
CUB is timed on the sorts, once nvcc has compiled it in the background.
"""
import argparse
import os
import pathlib
import shutil
import threading
import time
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from harness import catalogue, cub, ours
from harness.catalogue import Workload
from harness.report import Report
from harness.workers import Failure, Worker, share, take_steps

EAGER_PEERS, COMPILING_PEERS = ["cupy", "torch"], ["torch_compile", "jax"]
CHECKS_AT_ONCE = 8  # an answer in float64 can take several GB of the GPU's memory
TIMED_AT_ONCE = 8  # in one gpuelem process
SHARED_MEMORY_BYTES = 600 << 20  # for each workload's operands


def on_peers(*args: Any) -> dict[str, float | str]:
    """Runs in a worker. With no arguments it only imports the peers, which is slow."""
    from harness import peers

    return peers.measure(*args) if args else {}


class Run:
    """The steps of a run, in their order."""

    def __init__(self, options: argparse.Namespace, workloads: list[Workload], folder: str):
        self.options, self.workloads = options, workloads
        self.report = Report(options.out)
        device = "cpu" if options.cpu else "cuda:0"
        self.command = ours.Command(options.gpuelem, pathlib.Path(folder), device, options.timeout)
        self.workers = [Worker(options.timeout + 90) for _ in range(min(options.workers, len(workloads)))]
        eager_peers = [] if options.no_eager else EAGER_PEERS
        self.peers = [] if options.no_peers else eager_peers + COMPILING_PEERS
        self.cub_library = pathlib.Path(options.cub or f"{folder}/cub.so").resolve()
        self.cub_build: Future | None = None
        self.operands: dict[Workload, dict[str, str]] = {}  # of the workloads that gpuelem gets right
        self.compiled: dict[Worker, list[Workload]] = {worker: [] for worker in self.workers}

    def start_cub_build(self) -> None:
        self.cub_build = ThreadPoolExecutor(1).submit(cub.build, self.cub_library)

    def dump(self) -> None:
        for workload in self.workloads:
            try:
                text = self.command.dump(workload, self.options.dump, self.options.shrink)
                print(f"== {workload.name}\n{text}", flush=True)
            except Failure as failure:
                self.report.add(workload.name, "gpuelem", str(failure))

    def check(self) -> None:
        room = threading.Semaphore(CHECKS_AT_ONCE)
        check = ours.Command.check if self.options.cpu else ours.check_on_gpu

        def task(worker: Worker, workload: Workload | None) -> None:
            try:
                if workload is None:
                    worker.call(on_peers)
                    return
                with room:
                    start = time.perf_counter()
                    self.operands[workload] = worker.call(check, self.command, workload, self.options.shrink)
                if self.options.cpu:
                    print(f"{workload.name}: right, in {time.perf_counter() - start:.1f} s", flush=True)
            except Failure as failure:
                self.report.add(*((workload.name, "gpuelem") if workload else ("import", "peers")), str(failure))

        # Workers that would only wait their turn import the peers meanwhile.
        spare = len(self.workers) - CHECKS_AT_ONCE if self.peers else 0
        share(self.workers, task, [None] * spare + self.workloads)

    def compile_peers(self) -> None:
        def task(worker: Worker, workload: Workload) -> None:
            try:
                worker.call(on_peers, workload, self.peers, self.options.shrink, False)
                self.compiled[worker].append(workload)
            except Failure as failure:
                self.report.add(workload.name, "peers", str(failure))

        # Loops take longest to compile, so they start first.
        share(self.workers, task, sorted(self.workloads, key=lambda w: "for " not in w.job.body))

    def time_peers(self) -> None:
        for worker, workloads in self.compiled.items():
            for workload in workloads:
                try:
                    row = worker.call(on_peers, workload, self.peers, self.options.shrink, True)
                except Failure as failure:
                    row = {"peers": str(failure)}
                for peer, result in row.items():
                    self.report.add(workload.name, peer, result)
            worker.stop()

    def time_cub(self) -> None:
        for workload in self.workloads:
            if not workload.job.cub:
                continue
            try:
                self.cub_build.result()
                figure = self.workers[0].call(cub.measure, self.cub_library, workload, self.options.shrink)
            except (Failure, OSError) as failure:
                figure = str(failure)
            self.report.add(workload.name, "cub", figure)

    def time_ours(self) -> None:
        right = {workload: self.operands[workload] for workload in self.workloads if workload in self.operands}
        self.command.time_all(right, TIMED_AT_ONCE, self.report)

    def stop(self) -> None:
        share(self.workers, lambda _, worker: worker.stop(), self.workers)

    def steps(self) -> list:
        if self.options.dump:
            return [self.dump]
        if self.options.cpu:
            return [self.check]
        steps = [self.check] if self.options.gpuelem else []
        if self.peers:
            steps += [self.compile_peers, self.time_peers]
        if self.peers and any(workload.job.cub for workload in self.workloads):
            steps = [self.start_cub_build, *steps, self.time_cub]
        return [*steps, self.stop, self.time_ours]


def parse() -> tuple[argparse.Namespace, list[Workload]]:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add = parser.add_argument
    add("names", nargs="*", metavar="NAME", help="workloads or groups (default: all)")
    add("--gpuelem", metavar="PATH", help="the binary; without it, only the peers are timed")
    add("-o", "--out", metavar="FILE.json", help="where to write the figures")
    add("--extra", metavar="FILE.py", help="a module with more workloads, in GROUPS as jobs/__init__.py has them")
    add("--cub", metavar="FILE.so", help="harness/cub.cu, compiled; it is built there if it is missing")
    add("--no-eager", action="store_true", help="skip CuPy and eager PyTorch")
    add("--no-peers", action="store_true", help="check and time gpuelem alone")
    add("--peers-from", metavar="FILE.json", help="likewise, and take the peers' figures from an earlier run")
    add("--cpu", action="store_true", help="only check, on the CPU device")
    add("--dump", choices=("plan", "ir", "cuda"), help="only print this form of each kernel")
    add("--shrink", type=int, help="divide the long axes by this (default: 128 with --cpu, else 1)")
    add("--workers", type=int, default=min(12, os.cpu_count() or 1), help="processes that check and compile")
    add("--timeout", type=float, help="seconds for a gpuelem command (default: 120 with --cpu, else 30)")
    options = parser.parse_intermixed_args()
    options.shrink = options.shrink or (128 if options.cpu else 1)
    options.timeout = options.timeout or (120 if options.cpu else 30)
    options.no_peers = bool(options.no_peers or options.peers_from or options.cpu or options.dump)
    if options.no_peers and not options.gpuelem:
        parser.error("with no peers to time, --gpuelem is needed")
    if options.gpuelem and not shutil.which(options.gpuelem):
        parser.error(f"{options.gpuelem} is not a program")
    try:
        return options, catalogue.select(options.names, options.extra)
    except ValueError as error:
        parser.error(str(error))


def main() -> None:
    options, workloads = parse()
    with ours.operand_folder(SHARED_MEMORY_BYTES * len(workloads)) as folder:
        run = Run(options, workloads, folder)
        if options.peers_from:
            run.report.borrow_peers(options.peers_from, workloads)
        take_steps(run.steps(), run.stop)
    if not options.cpu and not options.dump:
        run.report.print_table(workloads)
    run.report.exit_if_failed(len(workloads))


if __name__ == "__main__":
    main()
