#!/usr/bin/env python3
"""Writes numpy.json.gz: what NumPy 2.5 gives for reductions, scans and folds. It needs ml_dtypes too.

Each module that it imports has the answers for one test.
"""
import gzip
import json
import os
import pathlib
import warnings

# With AVX-512, NumPy's power.reduce and arctan2.reduce join only the first and last elements.
os.environ["NPY_DISABLE_CPU_FEATURES"] = "X86_V4 AVX512_ICL AVX512_SPR"

import numpy as np

import axes
import bodies
import folds
import functions
import result_types
import stages
import sweep
import views

with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
    modules = sweep, axes, result_types, functions, folds, bodies, views, stages
    answers = {module.__name__: list(module.cases()) for module in modules}

pathlib.Path(__file__).with_name("numpy.json.gz").write_bytes(gzip.compress(json.dumps(answers).encode(), mtime=0))
