#!/usr/bin/env python3
"""Checks and times the sweep of sorts on gpuelem, and times it on PyTorch and CuPy.

    go run ./internal/cmd/sweep -order > order.toml
    peers_sweep.py --gpuelem PATH order.toml -o all.json                  everything, on a GPU
    peers_sweep.py --gpuelem PATH order.toml --peers-from all.json topk   gpuelem alone, beside earlier figures
    peers_sweep.py --gpuelem PATH order.toml --cpu                        only checks; draw with -elements 20000

Figures are microseconds a call by the host's clock, with the outputs' allocation, and all are from the same data.
Workers first compile side by side, and check gpuelem's results against NumPy's. Then one case is timed at a time.
A peer that fails on a case is left out of it, and the JSON has its error.
"""
import argparse
import contextlib
import os
import pathlib
import shutil

from harness import catalogue, eager, ours
from harness.catalogue import Workload
from harness.report import Report
from harness.workers import Failure, Worker, share, take_steps

TIMED_AT_ONCE = 25  # in one gpuelem process
SHARED_MEMORY_BYTES = 100 << 20  # for each case's operands, on average


class Run:
    """The steps of a run, in their order."""

    def __init__(self, options: argparse.Namespace, cases: list[Workload], folder: str):
        self.cases, self.report = cases, Report(options.out)
        self.on_gpu = not options.cpu
        self.has_peers = self.on_gpu and not options.no_peers and not options.peers_from
        device = "cuda:0" if self.on_gpu else "cpu"
        self.command = ours.Command(options.gpuelem, pathlib.Path(folder), device, options.timeout)
        self.workers = [Worker(options.timeout + 30) for _ in range(options.workers)]
        self.timer = Worker(options.timeout)
        self.operands: dict[Workload, dict[str, str]] = {}  # of the cases that gpuelem gets right

    def check(self) -> None:
        def task(worker: Worker, case: Workload | None) -> None:
            if case is None:
                with contextlib.suppress(Failure):  # time_peers meets the same failure, and reports it
                    self.timer.call(eager.start)
                return
            try:
                self.operands[case] = worker.call(ours.Command.check, self.command, case, 1)
            except Failure as failure:
                self.report.add(case.name, "gpuelem", str(failure))
            if self.has_peers:
                with contextlib.suppress(Failure):
                    worker.call(eager.compile_cupy, self.command, case)

        share(self.workers, task, [None] * self.has_peers + self.cases)
        share(self.workers, lambda _, worker: worker.stop(), self.workers)
        print(f"{len(self.operands)} of {len(self.cases)} cases are right.", flush=True)

    def time_peers(self) -> None:
        for case in self.cases:
            try:
                row = self.timer.call(eager.measure, self.command, case)
            except Failure as failure:
                row = {"peers": str(failure)}
            all_failed = all(isinstance(result, str) for result in row.values())
            for peer, result in row.items():
                self.report.add(case.name, peer, result, quietly=not all_failed)
        self.timer.stop()

    def time_ours(self) -> None:
        right = {case: self.operands[case] for case in self.cases if case in self.operands}
        self.command.time_all(right, TIMED_AT_ONCE, self.report)

    def stop(self) -> None:
        for worker in *self.workers, self.timer:
            worker.stop()

    def steps(self) -> list:
        return [self.check] + [self.time_peers] * self.has_peers + [self.time_ours] * self.on_gpu


def parse() -> tuple[argparse.Namespace, list[Workload]]:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add = parser.add_argument
    add("file", metavar="FILE.toml", help="the sweep's file")
    add("names", nargs="*", metavar="NAME", help="cases or classes (default: all)")
    add("--gpuelem", metavar="PATH", required=True, help="the binary")
    add("-o", "--out", metavar="FILE.json", help="where to write the figures")
    add("--no-peers", action="store_true", help="check and time gpuelem alone")
    add("--peers-from", metavar="FILE.json", help="likewise, and take the peers' figures from a run of the same file")
    add("--cpu", action="store_true", help="only check, on the CPU device")
    add("--workers", type=int, default=min(16, os.cpu_count() or 1), help="processes that check and compile")
    add("--timeout", type=float, default=60, help="seconds for a gpuelem command, or for the peers on a case")
    options = parser.parse_intermixed_args()
    if not shutil.which(options.gpuelem):
        parser.error(f"{options.gpuelem} is not a program")
    if not options.file.endswith(".toml"):
        parser.error(f"{options.file} is not a .toml file")
    try:
        return options, catalogue.select(options.names, options.file)
    except (ValueError, OSError) as error:
        parser.error(str(error))


def main() -> None:
    options, cases = parse()
    with ours.operand_folder(SHARED_MEMORY_BYTES * len(cases)) as folder:
        run = Run(options, cases, folder)
        if options.peers_from:
            run.report.borrow_peers(options.peers_from, cases)
        take_steps(run.steps(), run.stop)
    if not options.cpu:
        run.report.print_table(cases)
    run.report.exit_if_failed(len(cases))


if __name__ == "__main__":
    main()
