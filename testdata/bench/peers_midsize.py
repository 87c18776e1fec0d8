#!/usr/bin/env python3
"""Compares gpuelem with eager PyTorch on arrays of 64 KB to 32 MB, where a call's fixed cost shows.

    peers_midsize.py toml > midsize.toml
    gpuelem bench midsize.toml --json > ours.json
    peers_midsize.py torch > torch.json
    peers_midsize.py compare ours.json torch.json

PyTorch is timed as in peers.py, and its JSON has the same form.
"""
import argparse
import json
import math
import statistics
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

SIZES = {"64KB": 64 << 10, "256KB": 256 << 10} | {f"{mb}MB": mb << 20 for mb in (1, 2, 4, 8, 16, 32)}


class Operation(NamedTuple):
    torch: Callable[..., Any]
    body: str
    operands: tuple[str, ...]  # the layouts of a and b: see shape
    keys: str = ""  # any more TOML


REDUCE, SCAN = 'args = "a[n] -> out"\n', 'args = "a[n] -> out[n]"\n'
OPERATIONS = {
    "mul": Operation(lambda a, b: a * b, "out = a*b", ("matrix", "matrix")),
    "bias_row": Operation(lambda a, b: a + b, "out = a + b", ("matrix", "row")),
    "add_transposed": Operation(lambda a, b: a + b, "out = a + b", ("matrix", "transposed")),
    "copy_transposed": Operation(lambda a: a.contiguous(), "out = a", ("transposed",), 'order = "C"\n'),
    "sum_all": Operation(lambda a: a.sum(), "out = sum(a)", ("flat",), REDUCE),
    "sum_rows": Operation(lambda a: a.sum(1), "out = sum(a)", ("matrix",), REDUCE),
    "sum_cols": Operation(lambda a: a.sum(0), "out = sum(a)", ("matrix",), REDUCE + "axis = [0]\n"),
    "argmax_rows": Operation(lambda a: a.argmax(1), "out = argmax(a)", ("matrix",), REDUCE),
    "softmax_rows": Operation(lambda a: a.softmax(1), "w = exp(a - max(a)); out = w / sum(w)", ("matrix",), SCAN),
    "cumsum": Operation(lambda a: a.cumsum(0), "out = cumsum(a)", ("flat",), SCAN),
    "cumsum_rows": Operation(lambda a: a.cumsum(1), "out = cumsum(a)", ("matrix",), SCAN),
}


def shape(layout: str, size: int) -> list[int]:
    """Returns the shape in memory, for a float32 matrix of about size bytes whose sides are no powers of two."""
    columns = 8 * round(1.08 * math.sqrt(size / 4) / 8)
    rows = size // 4 // columns
    return {"matrix": [rows, columns], "transposed": [columns, rows], "row": [columns], "flat": [rows * columns]}[layout]


def cases() -> Iterator[tuple[str, Operation, int]]:
    for name, operation in OPERATIONS.items():
        for label, size in SIZES.items():
            yield f"{name}_{label}", operation, size


def print_toml() -> None:
    for name, operation, size in cases():
        print(f'[[kernel]]\nname = "{name}"\nbody = "{operation.body}"\n{operation.keys}', end="")
        for arg, layout in zip("ab", operation.operands):
            print(f'operands.{arg} = "float32{shape(layout, size)}{".T" if layout == "transposed" else ""}"')
        print()


def print_torch() -> None:
    import torch  # here, so that the other commands run without it

    def microseconds(fn: Callable[..., Any], *inputs: Any) -> float:
        def batch(calls: int) -> float:
            start = time.perf_counter()
            for _ in range(calls):
                fn(*inputs)
            torch.cuda.synchronize()
            return (time.perf_counter() - start) / calls * 1e6

        batch(3)
        return statistics.median(batch(20) for _ in range(5))

    def random(layout: str, size: int) -> Any:
        x = torch.randn(shape(layout, size), device="cuda")
        return x.T if layout == "transposed" else x

    src = torch.randn(1 << 28, device="cuda")
    bytes_per_us = 2 * src.nbytes / microseconds(torch.empty_like(src).copy_, src)
    us = {}
    for name, operation, size in cases():
        inputs = [random(layout, size) for layout in operation.operands]
        moved = sum(x.nbytes for x in inputs) + operation.torch(*inputs).nbytes
        us[name] = {"floor": moved / bytes_per_us, "torch": microseconds(operation.torch, *inputs)}
    print(json.dumps({"device": torch.cuda.get_device_name(), "copy_GBps": bytes_per_us / 1e3, "us": us}, indent=1))


def print_comparison(ours_path: Path, torch_path: Path) -> None:
    ours, theirs = (json.loads(path.read_text())["us"] for path in (ours_path, torch_path))

    def table(title: str, figure: Callable[[str], float]) -> None:
        print(f"{title:18}" + "".join(f"{label:>7}" for label in SIZES))
        for name in OPERATIONS:
            row = (f"{name}_{label}" for label in SIZES)
            print(f"{name:18}" + "".join(f"{figure(c):7.2f}" if c in ours and c in theirs else f"{'-':>7}" for c in row))
        print()

    table("gpuelem, µs", lambda case: ours[case]["gpuelem"])
    table("gpuelem ÷ PyTorch", lambda case: ours[case]["gpuelem"] / theirs[case]["torch"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = parser.add_subparsers(required=True)
    commands.add_parser("toml", help="print the cases as a kernel file").set_defaults(run=print_toml)
    commands.add_parser("torch", help="time PyTorch, and print JSON").set_defaults(run=print_torch)
    compare = commands.add_parser("compare", help="print tables of operations by sizes")
    compare.add_argument("ours_path", type=Path)
    compare.add_argument("torch_path", type=Path)
    compare.set_defaults(run=print_comparison)
    options = vars(parser.parse_args())
    options.pop("run")(**options)


if __name__ == "__main__":
    main()
