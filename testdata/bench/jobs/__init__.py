"""Workloads that are whole NumPy functions, in groups. To add a group, write its module and name it in GROUPS."""
from . import functions, grids, learning, order, sequences
from .job import Job

GROUPS: dict[str, dict[str, Job]] = {
    "functions": functions.JOBS,
    "everyday": learning.JOBS | grids.JOBS | sequences.JOBS,
    "order": order.JOBS,
}
