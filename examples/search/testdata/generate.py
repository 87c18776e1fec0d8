#!/usr/bin/env python3
"""Writes numpy.json.gz: a small catalogue, and the best rows for some queries, worked out in float64."""
import gzip
import json
import pathlib

import numpy as np

rng = np.random.default_rng(4)
rows = rng.standard_normal((150, 24)).astype(np.float16)
rows[[0, 70, 149]] = 0
rows[20, 3], rows[21, 5] = np.nan, np.inf
rows[90] = rows[11] = rows[40]  # ties
rows[60] = rows[61] * np.float16(1e-3) + np.float16(1e-4)  # squares that float16 cannot hold
rows[62] *= 10_000
ids = 1000 + 7 * rng.permutation(len(rows))


def search(query: np.ndarray, allowed: np.ndarray, k: int) -> dict[str, object]:
    wide, q = rows.astype(float), query.astype(float)
    with np.errstate(invalid="ignore"):
        cosines = (wide * q).sum(1) / (np.linalg.norm(wide, axis=1) * np.linalg.norm(q))
    places = np.flatnonzero(allowed & np.isfinite(cosines))
    best = places[np.argsort(-cosines[places], stable=True)][:k]
    hits = [{"ID": int(ids[i]), "Score": cosines[i]} for i in best]
    return {"Query": query.tolist(), "Allowed": allowed.tolist(), "K": k, "Hits": hits}


everything = np.ones(len(rows), bool)
searches = [search(rng.standard_normal(24, np.float32), rng.random(len(rows)) < share, 10) for share in (1, 0.9, 0.5, 0.2, 0.03, 0)]
searches += [search(rows[i].astype(np.float32), everything, 5) for i in (40, 60, 62, 0)]
searches.append(search(rng.standard_normal(24, np.float32), everything, 200))
answers = {"Bits": rows.view(np.uint16).ravel().tolist(), "IDs": ids.tolist(), "Searches": searches}
pathlib.Path(__file__).with_name("numpy.json.gz").write_bytes(gzip.compress(json.dumps(answers).encode(), mtime=0))
