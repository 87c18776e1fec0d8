#!/usr/bin/env python3
"""Writes numpy.json.gz: what NumPy 2.5 and SciPy give for functions, and for those of the prelude."""
import gzip
import json
import pathlib

import composites
import control
import language
import order
import ready

answers = {module.__name__: module.cases for module in (composites, control, language, order, ready)}

pathlib.Path(__file__).with_name("numpy.json.gz").write_bytes(gzip.compress(json.dumps(answers).encode(), mtime=0))
