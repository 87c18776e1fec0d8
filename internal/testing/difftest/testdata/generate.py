"""Runs the generator's programs with NumPy, and writes digests of them and of their answers.

    python testdata/generate.py [PROGRAMS]

It needs NumPy 2 and Go. Run it again after any change to the generator.
"""

import gzip
import hashlib
import json
import pathlib
import subprocess
import sys
import tempfile

import numpy as np

HERE = pathlib.Path(__file__).resolve().parent


def convert(x, dtype):
    return np.array(x).astype(dtype)[()]


def store(output, x):
    """Assigning to an output gives it a copy, of its own type and shape."""
    copy = np.empty_like(output)
    copy[...] = x
    return copy[()]


def own(x):
    """An input is never written, so a name that is given one, or a part of one, has a copy."""
    return x if x.flags.writeable else x.copy()


def staying_weak(builtin, ufunc):
    """In a kernel, a function of weak values is weak."""
    return lambda a, b: builtin(a, b) if type(a) is type(b) is int else ufunc(a, b)


def operand(value):
    if value["Type"] == "weak":
        return value["Data"][0]
    array = np.array(value["Data"], value["Type"]).reshape(value["Shape"])
    array.flags.writeable = not value["IsInput"]
    return array[()]


def answer(question, core):
    names = {name: operand(value) for name, value in core.items()}
    names.update(np=np, convert=convert, store=store, own=own)
    names.update(minimum=staying_weak(min, np.minimum), maximum=staying_weak(max, np.maximum))
    try:
        exec(question["Python"], names)
    except (AssertionError, IndexError, OverflowError, ValueError, ZeroDivisionError):
        return "error\n"
    return "".join(f"{[int(x) for x in np.ravel(names[name])]}\n" for name in question["Outputs"])


def digest(text):
    return hashlib.sha256(text.encode()).hexdigest()[:8]


def questions(count):
    with tempfile.NamedTemporaryFile("r") as file:
        test = ["go", "test", "-run", "TestInterpreterAgreesWithNumPy", "-export", file.name, "-programs", count]
        subprocess.run(test, cwd=HERE.parent, check=True)
        return file.read().splitlines()


def main():
    np.seterr(over="ignore", divide="ignore")
    digests = []
    for text in questions(sys.argv[1] if len(sys.argv) > 1 else "600"):
        question = json.loads(text)
        answers = "".join(answer(question, core) for core in question["Cores"] or [])
        digests.append({"Question": digest(text), "Answer": digest(answers)})
    (HERE / "numpy.json.gz").write_bytes(gzip.compress(json.dumps(digests).encode(), mtime=0))


main()
