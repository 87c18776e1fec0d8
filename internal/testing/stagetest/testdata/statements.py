"""Random statements, each written as a kernel's text and as Python."""
import contextlib
import copy
import itertools
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import shaping
from expressions import binary, expression, number, partner, same_shape
from values import Scope, Unfit, Value, product, require


@dataclass
class Text:
    """Lines in both languages, and NumPy's work for them. Both sides of an `if` count, and a loop's most iterations."""

    lines: list[tuple[str, str]] = field(default_factory=list)
    work: int = 0

    def add(self, kernel: str, python: str | None = None, work: int = 0) -> "Text":
        self.lines.append((kernel, kernel if python is None else python))
        self.work += work
        return self

    def extend(self, other: "Text") -> "Text":
        self.lines += other.lines
        self.work += other.work
        return self

    def nest(self, kernel: str, python: str, block: "Text", times: int = 1) -> "Text":
        self.add(kernel + " {", python + ":", block.work * times)
        self.lines += [("    " + k, "    " + p) for k, p in block.lines]
        return self.add("}", "")


@dataclass
class Function:
    name: str
    parameters: list[Value]
    results: list[Value]
    text: Text


@dataclass
class Block(Scope):
    """A scope that statements can be added to."""

    depth: int = 0  # of the loops, ifs and functions around
    outputs: list[str] = field(default_factory=list)
    functions: list[Function] = field(default_factory=list)
    numbers: Iterator[int] = field(default_factory=itertools.count)

    def read(self, *values: Value) -> None:
        self.unread.difference_update(*(value.reads for value in values))

    def bind(self, name: str, value: Value) -> None:
        self.names[name] = Value(name, value.shape, value.dtype, writable=value.writable, reads=frozenset([name]))
        self.unread.add(name)

    def new_name(self, letter: str) -> str:
        return f"{letter}{next(self.numbers)}"

    @contextlib.contextmanager
    def inner(self, *counters: str) -> Iterator["Block"]:
        require(self.depth < 2)
        block = copy.copy(self)
        block.names, block.counters, block.depth = dict(self.names), [*self.counters, *counters], self.depth + 1
        yield block


def assign(s: Block, name: str, value: Value) -> Text:
    """Assigning to an output stores a copy, which Python has to spell out."""
    s.read(value)
    s.unread.add(name)
    if name in s.outputs:
        work = value.work + 2 * product(value.shape).large
        return Text().add(f"{name} = {value.text}", f"{name} = copied({value.text})", work)
    return Text().add(f"{name} = {value.text}", work=value.work)


def define(s: Block, value: Value | None = None) -> Text:
    value = value or expression(s, s.pick((1, 2, 2, 3)))
    value = value.copy() if value.reshaped or not value.writable and s.chance(0.3) else value
    name = s.new_name("a")
    text = assign(s, name, value)
    s.bind(name, value)
    return text


def define_view(s: Block) -> Text:
    whole = s.name(lambda v: v.writable and v.shape)
    text = define(s, whole if s.chance(0.2) else s.check(s.attempt(shaping.VIEWS, whole)))
    s.unread.add(whole.text)
    return text


def define_output(s: Block, value: Value | None = None) -> Text:
    require(s.depth == 0 and (value or len(s.outputs) < 2))
    value = value or expression(s, 2)
    name = s.new_name("out")
    s.outputs.append(name)
    text = assign(s, name, value)
    s.bind(name, replace(value, writable=True))
    return text


def is_variable(v: Value) -> bool:
    return v.writable or v.text.startswith("a")


def next_value(s: Block, old: Value) -> Value:
    """A new array of a name's shape and type, so that the name is alike on every path."""
    start = s.attempt({shaping.rolled: 1, shaping.flipped: 1}, old) if old.shape and s.chance(0.3) else old
    return binary(s, start, s.pick((1, 1, 2))).cast(old.dtype)


def rebind(s: Block) -> Text:
    old = s.name(is_variable)
    return assign(s, old.text, next_value(s, old))


def swap(s: Block) -> Text:
    def is_local(v: Value) -> bool:
        return is_variable(v) and v.text not in s.outputs

    a = s.name(is_local)
    b = s.name(lambda v: is_local(v) and v != a and (v.shape, v.dtype, v.writable) == (a.shape, a.dtype, a.writable))
    second = next_value(s, a) if s.chance(0.6) else a
    s.read(second)
    s.unread |= {a.text, b.text}
    return Text().add(f"{a.text}, {b.text} = {b.text}, {second.text}", work=second.work)


def store(s: Block) -> Text:
    whole = s.name(lambda v: v.writable and v.shape)
    target = whole if s.chance(0.3) else s.check(s.attempt({shaping.sliced: 4, shaping.picked: 1}, whole))
    if target.shape and s.chance(0.3):
        value = shaping.trimmed(s, shaping.flipped(s, whole) if s.chance(0.3) else whole, target.shape)
    else:
        value = partner(s, target.shape, 2)
    require(value.text != target.text)
    value = value.cast(whole.dtype)
    operator = s.pick(("=", "=", "+=", "+=", "-=", "*="))
    left = target.text + "[:]" * (operator == "=" and target == whole)
    s.read(value)
    s.unread.add(whole.text)
    work = value.work + product(value.shape).large + product(target.shape).large * (1 if operator == "=" else 2)
    return Text().add(f"{left} {operator} {value.text}", f"{left} {operator} copied({value.text})", work)


def condition(s: Block) -> Value:
    require(s.exact)
    total = number(s, 1)
    return total.view(s.pick(("{} % 2 < 1", "{} % 3 >= 1", "{} > 0")).format(total.text), ())


def changes(s: Block) -> Text:
    """The statements of a block, of which the last changes something that is there after it."""
    outer = set(s.names)
    text = statements(s, s.pick((0, 1, 1, 2)))
    for _ in range(8):
        change = s.attempt({rebind: 3, store: 3, swap: 2})
        text.extend(change)
        if change.lines[0][0].replace("[", " ").replace(",", " ").split()[0] in outer:
            return text
    raise Unfit


def counted_loop(s: Block) -> Text:
    counter, count = s.new_name("i"), s.pick((2, 3, "steps" if s.dims else 3))
    with s.inner(counter) as block:
        body = changes(block)
        if s.exact and s.chance(0.12):
            done = condition(block)
            body.nest(f"if {done.text}", f"if {done.text}", Text().add("break")).work += done.work
    return Text().nest(f"for {counter} := range {count}", f"for {counter} in range({count})", body, times=3)


def loop_while(s: Block) -> Text:
    counter, going = s.new_name("t"), condition(s)
    with s.inner(counter) as block:
        body = changes(block).add(f"{counter} += 1", work=going.work)
    test = f"{counter} < 3 and {going.text}"
    return Text().add(f"{counter} = 0").nest(f"for {test}", f"while {test}", body, times=3)


def branch(s: Block) -> Text:
    if s.counters and s.chance(0.5):
        test = Value(f"{s.pick(s.counters)} % 2 == 0", (), s.dtype)
    else:
        test = condition(s)
    with s.inner() as block:
        text = Text(work=test.work).nest(f"if {test.text}", f"if {test.text}", changes(block))
    if s.chance(0.5):
        with s.inner() as block:
            text.lines.pop()
            text.nest("} else", "else", changes(block))
    return text


def new_function(s: Block, operands: list[Value]) -> Function:
    inside = Block(s.random, s.dtype, s.exact, s.room, dims={}, depth=1, numbers=s.numbers)
    for operand in operands:
        inside.bind(s.new_name("p"), operand)
    parameters = list(inside.names.values())
    body = statements(inside, s.pick((0, 1, 2)))
    results = [expression(inside, 2) for _ in range(s.pick((1, 1, 2)))]
    results = [result if result.fresh else result.copy() for result in results]
    body.add("return " + ", ".join(result.text for result in results), work=sum(result.work for result in results))
    name = s.new_name("f")
    head = f"{name}({', '.join(parameter.text for parameter in parameters)})"
    return Function(name, parameters, results, Text().nest(f"func {head}", f"def {head}", body))


def call(s: Block) -> Text:
    require(s.dims)
    if s.functions and s.chance(0.6):
        function = s.pick(s.functions)
        operands = [same_shape(s, p.shape, 1).cast(p.dtype).copy() for p in function.parameters]
    else:
        operands = [s.name() for _ in range(s.pick((1, 2)))]
        operands = [v.copy() if v.text in s.outputs else v for v in operands]
        function = new_function(s, operands)
        s.functions.append(function)
    s.read(*operands)
    names = [s.new_name("a") for _ in function.results]
    for name, result in zip(names, function.results):
        s.bind(name, result)
    work = function.text.work + sum(operand.work for operand in operands)
    return Text().add(f"{', '.join(names)} = {function.name}({', '.join(v.text for v in operands)})", work=work)


def statements(s: Block, count: int) -> Text:
    text = Text()
    for _ in range(count):
        text.extend(s.attempt(STATEMENTS))
    return text


STATEMENTS = {define: 8, define_view: 1.2, define_output: 0.8, rebind: 1.5, swap: 0.7, store: 4, counted_loop: 1.6,
              loop_while: 0.3, branch: 0.7, call: 0.9}
