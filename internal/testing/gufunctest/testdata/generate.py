#!/usr/bin/env python3
"""Writes numpy.json.gz: what NumPy 2.5 gives for generalized ufuncs.

Each module that it imports has the kernels and calls of one test.
"""
import gzip
import json
import pathlib

import indexing
import matrices
import names
import overlap
import reductions
import sequences
import sizes

modules = indexing, matrices, names, overlap, reductions, sequences, sizes
answers = {module.__name__: module.kernel.all for module in modules}

pathlib.Path(__file__).with_name("numpy.json.gz").write_bytes(gzip.compress(json.dumps(answers).encode(), mtime=0))
