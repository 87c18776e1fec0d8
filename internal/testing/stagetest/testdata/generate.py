#!/usr/bin/env python3
"""Writes numpy.json.gz: what NumPy 2.5 gives for the benchmarks' workloads, for some other bodies, and for random ones.

`generate.py FIRST COUNT FILE` writes the bodies of other seeds to FILE, for `go test -bodies FILE`.
"""
import gzip
import json
import pathlib
import sys

import bodies
import memory
import paths
import workloads

if len(sys.argv) == 4:
    first, count, path = int(sys.argv[1]), int(sys.argv[2]), pathlib.Path(sys.argv[3])
    answers = {}
else:
    first, count, path = 0, 40, pathlib.Path(__file__).with_name("numpy.json.gz")
    answers = {"Workloads": workloads.cases(), "Paths": paths.cases(), "Memory": memory.cases()}
answers["Bodies"] = [bodies.case(seed) for seed in range(first, first + count)]

path.write_bytes(gzip.compress(json.dumps(answers).encode(), mtime=0))
