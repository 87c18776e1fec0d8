"""Finds workloads by name, in the main process and in workers alike."""
import functools
import importlib
import pathlib
import sys
from dataclasses import dataclass

import jobs
from jobs.job import Job


@functools.cache
def groups(extra: str | None) -> dict[str, dict[str, Job]]:
    if not extra:
        return jobs.GROUPS
    if extra.endswith(".toml"):
        return importlib.import_module(".cases", __package__).load(extra)  # which alone needs ml_dtypes
    path = pathlib.Path(extra).resolve()
    sys.path.append(str(path.parent))
    return jobs.GROUPS | importlib.import_module(path.stem).GROUPS


@dataclass(frozen=True)
class Workload:
    """Names a Job, whose lambdas cannot be sent to another process."""

    group: str
    name: str
    extra: str | None  # a module with more workloads, or a sweep's file with others

    @property
    def job(self) -> Job:
        return groups(self.extra)[self.group][self.name]


def select(names: list[str], extra: str | None) -> list[Workload]:
    """The workloads that have one of the names, or whose group has. With no names, all of them."""
    every = [Workload(group, name, extra) for group, members in groups(extra).items() for name in members]
    if len({w.name for w in every}) < len(every):
        raise ValueError("two workloads have the same name")
    if unknown := set(names) - {name for w in every for name in (w.name, w.group)}:
        raise ValueError(f"no workload or group is named {', '.join(sorted(unknown))}")
    return [w for w in every if not names or w.name in names or w.group in names]
