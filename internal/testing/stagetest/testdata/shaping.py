"""Random views of a value, and other operations that only move its elements."""
import numpy as np

from values import ONE, Scope, Shape, Size, Value, computed, product, require, resized

INDEX_LIMIT = 12
SLICES = ("1:", ":-1", "1:-1", "2:", ":-2", "::-1", "::2", "1::2", "::-2", "1::3", "-2::-1")


def index(axis: int, text: str) -> str:
    return "[" + ":, " * axis + text + "]"


def long_axis(s: Scope, a: Value) -> int:
    return s.pick([axis for axis, size in enumerate(a.shape) if size.small > 8])


def slice_of(a: Value, texts: list[str]) -> Value:
    def length(n: int, text: str) -> int:
        return len(range(n)[slice(*(int(part) if part else None for part in text.split(":")))])

    shape = tuple(size.map(lambda n: length(n, text)) for size, text in zip(a.shape, texts))
    return a.view(f"{a.text}[{', '.join(texts)}]", shape)


def sliced(s: Scope, a: Value) -> Value:
    axis = long_axis(s, a)
    cut = [i == axis or size.small > 8 and s.chance(0.3) for i, size in enumerate(a.shape)]
    return slice_of(a, [s.pick(SLICES) if is_cut else ":" for is_cut in cut])


def trimmed(s: Scope, a: Value, shape: Shape) -> Value:
    """A slice of a with the given shape."""
    require(len(a.shape) == len(shape))
    texts = []
    for have, want in zip(a.shape, shape):
        require(have.small >= want.small and have.large >= want.large)
        if have == want:
            texts.append(":")
        elif want == have.map(lambda n: (n + 1) // 2):
            texts.append(s.pick(("::2", "::-2")))
        elif want == have.map(lambda n: n // 2):
            texts.append("1::2")
        elif (spare := have.beyond(want)) is not None:
            start = s.random.randint(0, spare)
            texts.append(f"{start or ''}:{start - spare or ''}")
        else:
            texts.append(s.pick((":{}", "-{}:")).format(s.spell(want)))
    return a if a.shape == shape else a.view(f"{a.text}[{', '.join(texts)}]", shape)


def picked(s: Scope, a: Value) -> Value:
    axis = long_axis(s, a)
    return a.view(a.text + index(axis, s.pick(("0", "-1", "3", *s.counters))), resized(a.shape, axis))


def transposed(s: Scope, a: Value) -> Value:
    require(len(a.shape) > 1)
    if s.chance(0.6):
        return a.view(f"{a.text}.T", a.shape[::-1])
    axes = tuple(s.random.sample(range(len(a.shape)), len(a.shape)))
    return a.view(f"transpose({a.text}, {axes})", tuple(a.shape[axis] for axis in axes))


def flipped(s: Scope, a: Value) -> Value:
    return a.view(f"flip({a.text}, axis={long_axis(s, a)})", a.shape)


def reshaped(s: Scope, a: Value) -> Value:
    require(len(a.shape) > 1)
    merged = (product(a.shape[:2]), *a.shape[2:])
    if s.chance(0.3):
        text, shape = f"{a.text}.ravel()", (product(a.shape),)
    else:
        shape = s.pick((a.shape[::-1], merged, (a.shape[0], product(a.shape[1:]))))
        unknown = s.random.randrange(len(shape))
        sizes = ("-1" if axis == unknown else s.spell(size) for axis, size in enumerate(shape))
        text = f"{a.text}.reshape({', '.join(sizes)})"
    # NumPy may have to copy.
    return Value(text, shape, a.dtype, a.work + 2 * product(shape).large, a.fresh, a.writable, not a.fresh, a.reads)


def windowed(s: Scope, a: Value) -> Value:
    axis, width = long_axis(s, a), s.pick((2, 3, 5))
    shape = resized(a.shape, axis, a.shape[axis].map(lambda n: n - width + 1))
    windows = a.view(f"sliding_window_view({a.text}, {width}, axis={axis})", (*shape, Size(width, width)))
    return computed(f"{windows.text}.{s.pick(('max', 'min'))}(axis=-1)", shape, windows)


def rolled(s: Scope, a: Value) -> Value:
    shift = s.pick(("1", "-1", "5", *s.counters))
    axis = "" if s.chance(0.1) else f", axis={long_axis(s, a)}"
    return computed(f"roll({a.text}, {shift}{axis})", a.shape, a)


def padded(s: Scope, a: Value) -> Value:
    require(a.shape)
    widths = tuple((s.pick((0, 1, 2)), s.pick((0, 1, 2))) if size.small > 8 else (0, 0) for size in a.shape)
    shape = tuple(size.map(lambda n: n + sum(pair)) for size, pair in zip(a.shape, widths))
    mode = s.pick(("", ", constant_values=2", ", mode='edge'", ", mode='reflect'", ", mode='wrap'"))
    return computed(f"pad({a.text}, {widths if len(widths) > 1 else widths[0]}{mode})", shape, a)


def repeated(s: Scope, a: Value) -> Value:
    require(a.shape)
    axis, count = s.random.randrange(len(a.shape)), s.pick((2, 3))
    counts = tuple(count if i == axis else 1 for i in range(len(a.shape)))
    text = s.pick((f"repeat({a.text}, {count}, axis={axis})",
                   f"tile({a.text}, {counts if len(counts) > 1 else count})"))
    return computed(text, resized(a.shape, axis, a.shape[axis].map(lambda n: n * count)), a)


def differenced(s: Scope, a: Value) -> Value:
    axis = long_axis(s, a)
    return computed(f"diff({a.text}, axis={axis})", resized(a.shape, axis, a.shape[axis].map(lambda n: n - 1)), a, a)


def triangle(s: Scope, a: Value) -> Value:
    require(len(a.shape) == 2)
    return computed(f"{s.pick(('tril', 'triu'))}({a.text}, {s.pick((0, 1, -2))})", a.shape, a)


def gathered(s: Scope, a: Value) -> Value:
    axis = long_axis(s, a)
    size = a.shape[axis]
    if s.indices and size.small > INDEX_LIMIT and s.chance(0.5):
        indices = s.indices
    elif s.exact and s.chance(0.5):
        by = s.name(lambda v: size in v.shape and len(v.shape) <= 2 and ONE not in v.shape)
        along = by.shape.index(size)
        indices = computed(f"argmax({by.text}, axis={along})", resized(by.shape, along), by, dtype=np.dtype("int64"))
    else:
        count = s.spell(size)
        indices = Value(f"arange({count}) * 7 % {count}", (size,), np.dtype("int64"), 5 * size.large)
    shape = resized(a.shape, axis, *indices.shape)
    taken = a.view(a.text + index(axis, indices.text), shape)
    return computed(taken.text, shape, taken, indices, dtype=a.dtype)


VIEWS = {sliced: 4, picked: 1, transposed: 2, flipped: 1}
MOVES = VIEWS | {reshaped: 1.5, windowed: 0.5, rolled: 2, padded: 1.5, repeated: 1, differenced: 1, triangle: 0.3,
                 gathered: 2}
