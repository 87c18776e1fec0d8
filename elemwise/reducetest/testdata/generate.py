#!/usr/bin/env python3
"""Writes numpy.json.gz: what NumPy 2.5 gives for reductions, scans and folds. It needs ml_dtypes too."""
import gzip
import json
import pathlib
import warnings

import numpy as np

import sweep

with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
    answers = {"sweep": sweep.cases()}

pathlib.Path(__file__).with_name("numpy.json.gz").write_bytes(gzip.compress(json.dumps(answers).encode(), mtime=0))
