"""Random expressions. Each function takes an operand, and how deeply any others may nest."""
import numpy as np

import shaping
from shaping import index, long_axis
from values import ONE, Scope, Shape, Size, Unfit, Value, computed, product, require, resized, stretches


def expression(s: Scope, depth: int) -> Value:
    if depth <= 0:
        return s.name()
    a = expression(s, depth - 1 - s.chance(0.3))
    return s.check(s.attempt(OPERATIONS, a, depth - 1))


def same_shape(s: Scope, shape: Shape, depth: int) -> Value:
    """An expression of just this shape."""
    for _ in range(12):
        try:
            a = expression(s, s.random.randint(0, depth))
            if len(a.shape) == 2 and s.chance(0.1 if a.shape == shape else 0.5):
                a = a.view(f"{a.text}.T", a.shape[::-1])
            return shaping.trimmed(s, a, shape)
        except Unfit:
            continue
    raise Unfit


def partner(s: Scope, shape: Shape, depth: int) -> Value:
    """An expression that broadcasts to this shape."""
    if not shape or s.chance(0.12):
        return number(s, depth)
    if s.chance(0.6):
        return same_shape(s, shape, depth)
    for _ in range(12):
        a = expression(s, s.random.randint(0, depth))
        if a.shape and s.chance(0.7):
            a = reduced(s, a, 0)
        if a.shape == shape[:1] and len(shape) > 1:
            a = a.view(f"{a.text}[:{', None' * (len(shape) - 1)}]", a.shape + (ONE,) * (len(shape) - 1))
        if a.shape and stretches(a.shape, shape):
            return a
    raise Unfit


def number(s: Scope, depth: int) -> Value:
    if s.chance(0.3) and any(not v.shape for v in s.names.values()):
        return s.name(lambda v: not v.shape)
    a = expression(s, s.random.randint(0, depth))
    name = s.pick(("sum", "max", "min"))
    return computed(f"{name}({a.text})", (), a, dtype=total_type(a, name)) if a.shape else a


def total_type(a: Value, name: str) -> np.dtype:
    return np.dtype("int64") if a.dtype.kind == "i" and "sum" in name else a.dtype


def unary(s: Scope, a: Value, _: int) -> Value:
    forms = ["abs({})", "(-{})", "({} + 1)", "({} * 2)", "maximum({}, 0)", "clip({}, -5, 9)"]
    forms += [f"({{}} + {counter})" for counter in s.counters]
    if a.dtype.kind == "i":
        forms += ["({} % 7)", "({} // 3)", "({} & 15)", "({} ^ 5)"]
    elif s.exact:
        forms += ["({} * 0.5)", "({} % 4)", "floor({})"]
    else:
        forms += ["tanh({})", "sin({})", "cos({})", "arctan({})", "({} / 3)"] * 2
    return computed(s.pick(forms).format(a.text), a.shape, a)


def binary(s: Scope, a: Value, depth: int) -> Value:
    b = partner(s, a.shape, depth)
    require(a.text != b.text)
    forms = ["({} + {})", "({} - {})", "({} * {})"] * 2 + ["maximum({}, {})", "minimum({}, {})"]
    if not s.exact:
        forms += ["hypot({}, {})", "logaddexp({}, {})"]
    return computed(s.pick(forms).format(*s.random.sample((a.text, b.text), 2)), a.shape, a, b)


def chosen(s: Scope, a: Value, depth: int) -> Value:
    require(s.exact and a.shape)
    b, c = partner(s, a.shape, depth), partner(s, a.shape, 0)
    condition = computed(f"{a.text} {s.pick(('<', '>='))} {b.text}", a.shape, a, b, dtype=np.dtype(bool))
    return computed(f"where({condition.text}, {c.text}, {a.text})", a.shape, condition, c, a)


def outer(s: Scope, a: Value, depth: int) -> Value:
    b = expression(s, depth)
    require(len(a.shape) == len(b.shape) == 1)
    return computed(f"({a.text}[:, None] {s.pick('+-*')} {b.text})", a.shape + b.shape, a, b)


def reduced(s: Scope, a: Value, _: int) -> Value:
    require(a.shape)
    rank = len(a.shape)
    axes = sorted(s.random.sample(range(rank), s.random.randint(1, rank) if s.chance(0.25) else 1))
    keeps = s.chance(0.4)
    shape = tuple(ONE if i in axes else size for i, size in enumerate(a.shape) if keeps or i not in axes)
    options = f"axis={tuple(axes) if len(axes) > 1 else axes[0] - rank * s.chance(0.2)}" + ", keepdims=True" * keeps
    name = s.pick(("sum", "sum", "max", "min") if s.exact else ("sum", "max", "mean", "mean", "std"))
    text = s.pick((f"{name}({a.text}, {options})", f"{a.text}.{name}({options})"))
    # NumPy's std is a mean, a difference, a square and a sum.
    return computed(text, shape, a, dtype=total_type(a, name), more=5 * product(a.shape).large * (name == "std"))


def scanned(s: Scope, a: Value, _: int) -> Value:
    axis, name = long_axis(s, a), s.pick(("cumsum", "cumsum", "maximum.accumulate", "minimum.accumulate"))
    back = index(axis, "::-1") if s.chance(0.4) else ""
    return computed(f"{name}({a.text}{back}, axis={axis}){back}", a.shape, a, dtype=total_type(a, name))


def multiplied(s: Scope, a: Value, depth: int) -> Value:
    require(1 <= len(a.shape) <= 2)
    on_left = s.chance(0.6)
    inner = a.shape[-1 if on_left else 0]
    # A product of two matrices is rare, since its terms would hide any other work.
    others = (s.pick(s.name().shape),) if s.chance(0.12 if len(a.shape) == 2 else 0.7) else ()
    b = same_shape(s, (inner, *others) if on_left else (*others, inner), depth)
    left, right = (a, b) if on_left else (b, a)
    shape = left.shape[:-1] + right.shape[1:]
    return computed(f"({left.text} @ {right.text})", shape, a, b, more=2 * product((*shape, inner)).large)


def joined(s: Scope, a: Value, depth: int) -> Value:
    require(a.shape)
    axis = s.random.randrange(len(a.shape))
    size = s.pick((a.shape[axis], ONE, s.pick(s.name().shape)))
    parts = s.random.sample((a, same_shape(s, resized(a.shape, axis, size), depth)), 2)
    shape = resized(a.shape, axis, a.shape[axis].plus(size))
    return computed(f"concatenate(({parts[0].text}, {parts[1].text}), axis={axis})", shape, *parts)


def stacked(s: Scope, a: Value, depth: int) -> Value:
    require(a.shape)
    parts = [a, *(same_shape(s, a.shape, depth) for _ in range(s.pick((1, 1, 2))))]
    axis = s.random.randint(0, len(a.shape))
    shape = (*a.shape[:axis], Size(len(parts), len(parts)), *a.shape[axis:])
    return computed(f"stack(({', '.join(part.text for part in parts)}), axis={axis})", shape, *parts)


def moved(s: Scope, a: Value, _: int) -> Value:
    return s.attempt(shaping.MOVES, a)


OPERATIONS = {unary: 2, binary: 7, chosen: 0.7, outer: 1, reduced: 2.5, scanned: 2, multiplied: 2, joined: 1,
              stacked: 0.5, moved: 6}
