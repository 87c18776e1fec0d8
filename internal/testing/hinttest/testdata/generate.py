#!/usr/bin/env python3
"""Writes numpy.json.gz: what NumPy 2.5, SciPy or the C library gives for each thing that a hint says how to write."""
import gzip
import json
import pathlib

import advice
import recipes
from values import TYPES, encode, operands

answers = {
    "operands": {t: {name: encode(array) for name, array in operands(t).items()} for t in TYPES},
    "recipes": recipes.cases,
    "advice": advice.cases,
}
pathlib.Path(__file__).with_name("numpy.json.gz").write_bytes(gzip.compress(json.dumps(answers).encode(), mtime=0))
