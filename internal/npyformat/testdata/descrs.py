#!/usr/bin/env python3
"""Writes descrs.txt: each descr that numpy.load reads as a type of ours, and some that it does not.

Run it on 64-bit Linux, with NumPy 2 and ml_dtypes. A line is the descr as Python writes it, a tab, and
then the type's name, after ">" if it is big-endian, or else "-".
"""
import io
import string
import warnings
from pathlib import Path

import ml_dtypes  # noqa: F401 - gives NumPy its bfloat16
import numpy as np

OURS = """bool int8 uint8 int16 uint16 int32 uint32 int64 uint64
float16 bfloat16 float32 float64 complex64 complex128""".split()


def read(descr):
    header = f"{{'descr': {descr}, 'fortran_order': False, 'shape': (2,)}}\n".encode()
    file = io.BytesIO(b"\x93NUMPY\x01\x00" + len(header).to_bytes(2, "little") + header + bytes(256))
    try:
        t = np.load(file).dtype
    except (TypeError, ValueError, SyntaxError):
        return "-"
    return (">" if t.byteorder == ">" else "") + t.name if t.name in OURS else "-"


letters = list(string.ascii_letters + "?")
sized = [kind + size for kind in "biufc?de" for size in ["1", "2", "4", "8", "16"]]
names = sorted({name for name in np.sctypeDict if len(name) > 2} | {"float_", "Float32", "int0", "bool8", "f32"})
odd = ["", "<", "<<f4", "f04", "f+4", "f 4", "f4 ", " f4", "f-4", "f4,", "f4,f4", "2f4", "()f4", ">()i2", "()>i2", "()float32", ">float32", "=int32", "!f4"]

texts = [repr(order + code) for order in ["", ">"] for code in letters + sized]
texts += [repr(order + code) for order in "<=|" for code in ["f", "?", "l", "D", "i2", "b1"]]
texts += [repr(text) for text in names + odd]
texts += ['"<f4"', "u'<f4'", "('>f4', ())", "('<f4', (2,))"]

warnings.simplefilter("ignore")
Path(__file__).with_name("descrs.txt").write_text("".join(f"{text}\t{read(text)}\n" for text in texts))
