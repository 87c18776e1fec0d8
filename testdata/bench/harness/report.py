"""The figures of a run, as JSON and as a table."""
import json
import pathlib
import statistics
import sys
import threading
from typing import Any

from .catalogue import Workload

PEERS = ("cupy", "torch", "torch_compile", "jax", "cub")


class Report:
    """Microseconds by workload and contender. The file is written after each figure, so a stopped run keeps them."""

    def __init__(self, path: str | None):
        self.path = path
        self.json: dict[str, Any] = {"us": {}, "errors": {}}
        self.lock = threading.Lock()

    def add(self, name: str, who: str, result: float | str, quietly: bool = False) -> None:
        """Records a time, or an error's text, which it also prints."""
        with self.lock:
            failed = isinstance(result, str)
            self.json["errors" if failed else "us"].setdefault(name, {})[who] = result
            if failed and not quietly:
                print(f"{name}, {who}: " + "\n    ".join(result[:600].splitlines()[:6]), flush=True)
            if self.path:
                pathlib.Path(self.path).write_text(json.dumps(self.json, indent=1))

    def borrow_peers(self, path: str, workloads: list[Workload]) -> None:
        earlier = json.loads(pathlib.Path(path).read_text())
        print(f"The peers' figures are from {path}, on {earlier.get('device')}.")
        for workload in workloads:
            for who, figure in earlier["us"].get(workload.name, {}).items():
                if who in PEERS:
                    self.add(workload.name, who, figure)

    def ratios(self, name: str) -> dict[str, float]:
        row = self.json["us"].get(name, {})
        if "gpuelem" not in row:
            return {}
        ratios = {"÷ floor": row["gpuelem"] / row["floor"]}
        if peers := [row[peer] for peer in PEERS if peer in row]:
            ratios["÷ best peer"] = row["gpuelem"] / min(peers)
        return ratios

    def print_table(self, workloads: list[Workload]) -> None:
        rows = self.json["us"]
        times = [who for who in ("floor", *PEERS, "gpuelem") if any(who in row for row in rows.values())]
        titles = ("÷ floor", "÷ best peer")

        def line(label: str, row: dict[str, float], ratios: dict[str, float], note: str = "") -> None:
            cells = [f"{row[who]:.{int(row[who] < 100)}f}" if who in row else "" for who in times]
            cells += [f"{ratios[title]:.2f}" if title in ratios else "" for title in titles]
            print(f"{label:26}" + "".join(f"{cell:>14}" for cell in cells) + (note and f"  {note}"))

        def summarise(members: list[Workload]) -> None:
            ratios = [self.ratios(w.name) for w in members]
            columns = {title: known for title in titles if (known := [r[title] for r in ratios if title in r])}
            means = {title: statistics.geometric_mean(known) for title, known in columns.items()}
            line(f"geometric mean of {sum(map(bool, ratios))}/{len(members)}", {}, means)
            line("worst", {}, {title: max(known) for title, known in columns.items()})

        for group in dict.fromkeys(w.group for w in workloads):
            members = [w for w in workloads if w.group == group]
            print(f"\n{group + ', µs':26}" + "".join(f"{title:>14}" for title in (*times, *titles)))
            for w in members:
                line(w.name, rows.get(w.name, {}), self.ratios(w.name), w.job.note())
            summarise(members)
        if len({w.group for w in workloads}) > 1:
            print("\nall")
            summarise(workloads)

    def exit_if_failed(self, count: int) -> None:
        if failed := [name for name, errors in self.json["errors"].items() if "gpuelem" in errors]:
            sys.exit(f"gpuelem failed on {len(failed)} of {count}: {' '.join(failed)}")
