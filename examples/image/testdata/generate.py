"""Writes numpy.json.gz: random pictures, and their tensors by SciPy's bilinear zoom."""

import base64
import gzip
import json
import pathlib

import numpy as np
from scipy import ndimage

rng = np.random.default_rng(2)
MEAN, SPREAD = np.array([0.485, 0.456, 0.406]), np.array([0.229, 0.224, 0.225])


def tensor(rgb: np.ndarray, size: tuple[int, int]) -> list[float]:
    # grid_mode puts the centres at half steps, as PyTorch's align_corners=False does.
    zoom = (size[0] / rgb.shape[0], size[1] / rgb.shape[1], 1)
    resized = ndimage.zoom(rgb / 255, zoom, order=1, mode="nearest", grid_mode=True)
    return ((resized - MEAN) / SPREAD).transpose(2, 0, 1).ravel().round(5).tolist()


def case(height: int, width: int, size: tuple[int, int]) -> dict:
    rgba = rng.integers(0, 256, (height, width, 4), dtype=np.uint8)
    rgba[..., 3] = 255
    side = min(height, width)
    top, left = (height - side) // 2, (width - side) // 2
    square = rgba[top : top + side, left : left + side, :3]
    return {
        "height": height, "width": width, "pix": base64.b64encode(rgba).decode(), "size": size,
        "whole": tensor(rgba[..., :3], size), "mirroredSquare": tensor(square[:, ::-1], size),
    }


cases = [case(23, 38, (7, 10)), case(9, 4, (14, 13)), case(6, 6, (6, 6)), case(1, 1, (2, 3)), case(3, 40, (8, 9))]
pathlib.Path(__file__).with_name("numpy.json.gz").write_bytes(gzip.compress(json.dumps(cases).encode(), mtime=0))
