#!/usr/bin/env python3
"""Times PyTorch on the work of examples/search's benchmark and of picks.toml, in microseconds.

Each figure is the median of 5 batches of 20 calls. A search starts from a query on the host and ends with its hits there.
"""
import pathlib
import re
import statistics
import time
import tomllib
from collections.abc import Callable
from typing import Any

import torch


def report(name: str, call: Callable[[], Any]) -> None:
    def batch() -> float:
        torch.cuda.synchronize()
        start = time.perf_counter()
        for _ in range(20):
            call()
        torch.cuda.synchronize()
        return (time.perf_counter() - start) / 20 * 1e6

    batch()
    print(f"{name:24}{statistics.median(batch() for _ in range(5)):10.1f}", flush=True)


def searches(count: int = 1_000_000, length: int = 768, k: int = 10) -> None:
    rows = torch.randn(count, length, dtype=torch.float16, device="cuda")
    ids, allowed, query = torch.arange(count, device="cuda"), torch.rand(count, device="cuda") < 0.9, torch.randn(length)
    norms = torch.linalg.vector_norm(rows, dim=1, dtype=torch.float32)

    def masked(cosines: torch.Tensor) -> torch.Tensor:
        return torch.where(allowed & cosines.isfinite(), cosines, -torch.inf)

    def search(scores: Callable[[torch.Tensor], torch.Tensor], dtype: torch.dtype) -> Callable[[], Any]:
        def call() -> Any:
            best, places = scores((query / query.norm()).to(dtype).cuda()).topk(k)
            found = ids[places]
            return best.cpu(), found.cpu()

        return call

    def fused(q: torch.Tensor) -> torch.Tensor:
        wide = rows.float()
        return masked((wide * q).sum(1) / (wide * wide).sum(1).sqrt())

    report("search, eager", search(lambda q: masked(rows @ q / torch.linalg.vector_norm(rows, dim=1, dtype=torch.float32)), torch.float16))
    report("search, stored norms", search(lambda q: masked(rows @ q / norms), torch.float16))
    report("search, compiled", search(torch.compile(fused), torch.float32))


def operand(text: str) -> torch.Tensor:
    name, sizes = re.fullmatch(r"(\w+)\[(.*)\]", text).groups()
    dtype, shape = getattr(torch, name), [int(size) for size in sizes.split(",")]
    if dtype.is_floating_point:
        return torch.randn(shape, dtype=dtype, device="cuda")
    return torch.randint(1 << 8 * dtype.itemsize, shape, device="cuda")


searches()
for entry in tomllib.loads(pathlib.Path(__file__).with_name("picks.toml").read_text())["kernel"]:
    operands = {name: operand(text) for name, text in entry["operands"].items()}
    if entry["ufunc"] == "take":
        report(entry["name"], lambda: operands["x"].index_select(0, operands["indices"]))
    else:
        report(entry["name"], lambda: operands["x"].topk(entry["dim"]["k"], entry.get("axis", -1)))
