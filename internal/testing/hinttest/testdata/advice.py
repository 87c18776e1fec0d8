"""A case for each hint that is not a recipe. The inputs' names pick their operands, as in recipes.py, and k is the Go int 19.

Cases that end in the same kernel share its compiled code, so many of these come to out = a*b.
"""
import numpy as np
from scipy import special

from values import answer, encode

ALL = ["int8", "uint8", "float32", "complex64"]
cases = []


def case(mistake, hint, mended=None, want=None, types=("float32",), lang=""):
    """Makes a mistake, expects a hint, does what that says, and compares the first output with NumPy's.

    A kernel is "signature: body". Without a signature, the mistake has a, b -> out, and the mended one has the mistake's.
    Each {} in the hint matches any text, which {1}, {2} and so on put in the mended kernel.
    A hint that only explains has no mended kernel.
    """
    def kernel(text, usual):
        signature, found, body = text.partition(": ")
        return [signature, body] if found and ("->" in signature or signature.startswith("args ")) else [usual, text]

    first = kernel(mistake, "a, b -> out")
    wants = {t: want and encode(answer(want, t, globals())) for t in types}
    texts = {"mistake": first, "mended": mended and kernel(mended, first[0])}
    for pair in filter(None, texts.values()):
        pair[0] = pair[0].removeprefix("args ")
    cases.append({**texts, "hint": hint, "wants": wants, "cuda": lang == "cuda"})


def product(mistake, hint, mended):
    case(mistake, hint, mended, "a*b")


def cuda(*args):
    case(*args, types=["int64"], lang="cuda")


ROW = "u[n] -> out: "
TO_ROW = "u[n] -> out[n]: "

# The text.
product("out = a × b", "write {} to multiply", "out = a {1} b")
product("out = a · b", "write {} to multiply", "out = a {1} b")
case("out = (a − 1) ÷ b", "write {} for minus", "out = (a {1} 1) / b", "(a - 1) / b")
case("out = (a – 1) ÷ b", "write {} for minus", "out = (a {1} 1) / b", "(a - 1) / b")
case("out = (a - 1) ÷ b", "write {} to divide", "out = (a - 1) {1} b", "(a - 1) / b")
case("out = a²", "write {}", "out = a{1}", "a*a")
case("out = (a ≤ b)", "write {}", "out = a {1} b", "a <= b")
case("out = (a ≥ b)", "write {}", "out = b {1} a", "a <= b")
case("out = (a ≠ b)", "write {}", "out = a {1} b", "a != b")
product("args a, b → out: out = a*b", "write {}", "args a, b {1} out: out = a*b")
case("out = 'a'", "a kernel has no strings; a word only chooses an option, as in {}")
case("out = a + 010", "drop the leading zero, or write {} for octal", "out = a + {1}10", "a + 8")
case("out = a * 2i", "write {} for an imaginary number", "out = a * {1}", "a * 2j")
case("x -> out: out = 2x", "write {} to multiply, and {} to give a number a type", "out = {1} + {2}", "2*x + uint32(2)")
product("out = 1 a", "write {} to multiply", "out = a {1} b")
product("out = (a*b", 'add the missing "{}"', "out = (a*b{1}")
product("a*b", "assign it to an output, as in {}", "{1}")
product("return a*b", "assign the result to an output, as in {}", "{1}")
case("out = a\n+ b", "to continue a line, end it with the operator", "out = a +\nb", "a + b")
product("out = a*b // the product", "// is floor division; a comment starts with {}", "out = a*b {1} the product")
product("out = a*b // product", "// is floor division; a comment starts with {}", "out = a*b {1} product")
product("out = a*b /* the product */", "a comment starts with {} and runs to the end of the line", "out = a*b {1} the product")
case("out = a if a > b else b", "write a conditional as {}, or {}", "c = a > b; out = ({1}) + {2}", "2 * maximum(a, b)")
case("x -> y: if x > 0:\n  y = 1", "a block goes in braces, as in Go: {}", "y = 0; {1}", "1 * (x > 0)")
case("x -> y: y = 0; if x > 0 y = 1", "a block goes in braces, as in Go: {}", "y = 0; {1}", "1 * (x > 0)")
case("if a = b { out = 1 }", "write {} to compare; an assignment is a statement of its own", "out = !(a {1} b)", "a != b")
case("out = a; else { out = b }", "else follows the closing brace of an if")
case("x -> out: out = (float)x", "an operator is missing here; a conversion is written {}", "out = {1}", "float32(x)", ["int8"])
case("x -> out: float y = x; out = y", "write {} = ...; it takes the type of its value, and {} converts", "{1} = {2}; out = y", "float32(x)", ["int8"])
case("u -> out: x = u; while x < 10 { x += 7 }; out = x", "write {} { ... }, as in Go", "x = u; {1} { x += 7 }; out = x", "where(u < 10, u + 7*ceil((10 - u) / 7), u)")
case(ROW + "out = 0; for j in range(n) { out += u[j] }", "write {} { ... }, as in Go", "out = 0; {1} { out += u[j] }", "u.sum()")
case("x[n] -> out: out = 0; for v in x { out += v }", "write {} { ... }, as in Go", "out = 0; {1} { out += v }", "x.sum()")
for bounds in ["2", "1, n", "n-1, -1, -1", "0, 7, 2", "n, n & 1, -2", "1, 9, n", "9, 1, -n", "u[0], -1, -50"]:
    loop = " { out = 2*out + j + 1 }"
    case(f"{ROW}out = 0; for j in range({bounds})" + loop, "write {} { ... }, as in Go", "out = 0; {1}" + loop,
         f"int64(np.sum([2**p * (j + 1) for p, j in enumerate(range({bounds.replace('n', '3')})[::-1])]))", ["uint8"])
case(ROW + "out = 0; for _ in range(2):\n  out += 1", "write {} { ... }, as in Go", "out = 0; {1} { out += 1 }", "2")
case(ROW + "out = 0; for _ in range(1, n) { out += 1 }", "write {} { ... }, as in Go", "out = 0; {1} { out += 1 }", "2")
case(ROW + "out = 0; for v in u[1:] { out += v }", "write {} { ... }, as in Go", "out = 0; {1} { out += v }", "u[1:].sum()")
case(ROW + "out = 0; for v in np.arange(n) { out += v }", "write {} { ... }, as in Go", "out = 0; {1} { out += v }", "3")
case(ROW + "out = 0; for j, v in enumerate(u) { out += j*v }", "write {} { ... }, as in Go", "out = 0; {1} { out += j*v }", "u[1] + 2*u[2]")
for header in ["p, q in zip(x, x)", "v in reversed(x)", "j, v in enumerate(x, 1)", "j in 0..n"]:
    case("x[n] -> out: out = 0; for " + header + " { }", "the loops are Go's: {} { ... }, {} { ... } and {} { ... }",
         "out = 0; start, stop = 1, n; {1} { out += i }; {2} { out += i }; {3} { out += i }", "9")
case("out = 0; if a > b { out = 1 } elif a < b { out = -1 }", "write {}", "out = 0; if a > b { out = 1 } {1} a < b { out = -1 }", "sign(a - b)")
case("switch a { }", "write if and else if")
case("def f(a, b)", "write {}; a kernel's own arguments go in its signature", "{1}; out = f(a)", "2*a")
product("import numpy", "every function is there without an import", "out = a*b")
product("print(a*b)", "assign the value to an output, and print that", "out = a*b")
product("out[i] = a[i]*b[i]", 'the body runs once for each element, so write {} for a[i]; to see whole rows, declare them, as in "{}"', "out = {1}*b")
case("out = a[0]", '{}declare them, as in "{}"', "args {2}: out = a[0]", "a[:, 0]")
case("out = " + "(" * 201 + "a" + ")" * 201, "give the inner parts names of their own", "t = " + "(" * 150 + "a" + ")" * 150 + "; out = t*b", "a*b")
case("out = a; for { out += 1 }", "give it a condition or a break", "out = a; for { out += b; break }", "a + b")
case("out = a; for { break; out = 1 }", "a break, a continue or a return comes before it on every path")
case("out = a > 1 & b < 3", "put them round each comparison, as in {}", "out = {1}", "(a > 1) & (b < 3)", ALL)
case("out = a > 1 | b < 3", "put them round each comparison, as in {}", "out = {1}", "(a > 1) | (b < 3)", ["int8"])
case("out = 0; for j := 0; j < 2; j++ { for j := 0; j < 3; j++ { out += 1 } }", "give it a name of its own, or write = if it is meant to assign that one",
     "out = 0*a; for j := 0; j < 2; j++ { for m := 0; m < 3; m++ { out += 1 } }", "0*a + 6")

# Modules and members.
case("out = np.sin(a)", "write just {}", "out = {1}(a)", "sin(a)")
case("out = math.floor(a)", "write just {}", "out = {1}(a)", "floor(a)")
case("out = special.erf(a)", "write just {}", "out = {1}(a)", "special.erf(a)")
case("out = std::exp(a)", "write {}", "out = {1}", "exp(float64(a))", ["uint8"])
case("out = a.sin()", "write {}", "out = {1}", "sin(a)")
case("out = a.angle()", "write {}", "out = {1}", "angle(a)", ["complex64"])
case("out = scipy.special.erf(a)", "write just {}", "out = {1}(a)", "special.erf(a)")
case("out = a * np.pi", "write just {}", "out = a * {1}", "a * pi")
case("out = 2 * (a + b).subtract(a - b)", "write {}", "out = 2 * {1}", "2 * ((a + b) - (a - b))", ["int8"])
case(ROW + "out = np.max(u, initial=1)", "write just {}", "out = {1}(u, initial=1)", "u.max(initial=1)")
case("out = a.size", 'only an array has size: give the argument a core dimension in the signature, as in "{}"', "args {1}: out = a.size", "full(3, 3)")
case("x -> out: out = x.frobnicate()", "call a function, as in {} or {}", "out = {2}", "float32(x)", ["int8"])

# Signatures.
product("args a b c -> out: out = a*b", 'a signature reads like "{}"', "args {1}: out = a*b")
product("args a, b: out = a*b", 'name the output too, as in "{}"', "args {1}: out = a*b")
product("args : ", "assign to a name that is not read afterwards, as in {}, or name the output in a signature", "{1}")
product("a, if -> out: out = a", '"if" is a keyword, so choose another name', "a, b -> out: out = a*b")
product("float32, float32 -> out: out = 1", "each argument needs a name after its type", "float32 a, float32 b -> out: out = a*b")
product("f32 a, b -> out: out = a*b", "write {}", "{1} a, b -> out: out = a*b")
case("x -> out: out = float(x)", "write {} or {}", "out = {1}(x)", "float32(x)", ["int8"])
product("a, b -> out; a -> out: out = a*b", "the signatures of one kernel differ only in their types", "int8 a, b -> out; float32 a, b -> out: out = a*b")
case("x[] -> out: out = sum(x)", "write it as in {}", "{1} -> out: out = sum(x)", "x.sum()")
case("(n?)->(); x -> out: out = sum(x)", "write {}, and give such an operand an axis of size 1", "({1})->(); x -> out: out = sum(x)", "x.sum()")
case("(m,n),(n)->(m): y = a @ x", 'NumPy\'s notation goes beside the arguments\' names, as in "{}"', "args {1}: y = a @ x", "a @ x", ["int8"])
case("(n),(n)->(); x -> out: out = sum(x)", "name one argument for each pair of parentheses", "(n)->(); x -> out: out = sum(x)", "x.sum()")
case("(n)->(); x[n] -> out: out = sum(x)", "write them in NumPy's notation or in square brackets, not both", "x[n] -> out: out = sum(x)", "x.sum()")
case("u[n] -> u: u = sum(u)", "an argument on both sides is updated in place, so write it the same way twice, or give the output another name", ROW + "out = sum(u)", "u.sum()")
case("int32 a -> float32 a: a += 1", "an argument on both sides is updated in place, so it has one type")

# Names and paths.
product("out = a * bb", "did you mean {}?", "out = a * {1}")
product("a -> out: out = a * b", "add it to the signature, or assign it first", "a, b -> out: out = a*b")
product("out = a(b)", "a is a value: write {} (...) to multiply", "out = {1} (b)")
case("out = arctan2", "arctan2 is a function: call it, as in {}", "out = {1}", "arctan2(a, b)")
case("x -> out: out = index", "index is a function: {} is the element's coordinate along the call's first axis")
case("x -> out: out = index(x)", "index(0) is the element's coordinate along the call's first axis, and {} along its last", "out = {1}", "arange(3)")
case("x -> out: out = index(2)", "the operands give the call its axes, apart from any core dimensions; Shape(...) or --shape gives more")
case("out = _", "it only discards a value")
case("out = divmod(a, b)", "assign them all, as in {}, {} = divmod(...)", "{1}, {2} = divmod(a, b); out = {1} + 2*{2}", "a // b + 2 * (a % b)", ["int8"])
case("out = round(a, digits=1)", "these can be given by name: {}", "out = round(a, {1}=1)", "round(a, 1)")
case("x -> out: out = x + None", "it only leaves out an optional operand, as in {}", "out = {1}", "clip(x, 0, None)")
case("out += a", "to update it in place, name it on both sides of the arrow", "a, b -> b: b += a", "a + b")
case("a += b; out = a", "use a new name, or put {} after the arrow too, to update it in place", "a, b -> {1}: a += b", "a + b")
product("t = a*b", "write {} = ...", "{1} = a*b")
case("a, b -> out: if a > 0 { out = a }", "give it a value first, or name it on both sides of the arrow to keep the old one", "a, b -> b: if a > 0 { b = a }", "where(a > 0, a, b)")
case("if a > 0 { t = a }; out = t", "give it a value before the if or the loop", "t = b; if a > 0 { t = a }; out = t", "where(a > 0, a, b)")
case("s += a; out = s", "give it a value first, or make it an argument", "s = b; s += a; out = s", "a + b")
case(ROW + "n = 2; out = n*sum(u)", "use a new name", "m = 2; out = m*sum(u)", "2*u.sum()")

# Types.
case("out = a + 300", "{} holds {}; convert what it meets to a wider type", "out = int32(a) + 300", "int32(a) + 300", ["int8", "uint8"])
case("x -> out: n = -2; out = x**n", "make the base a float, as in {} or {}", "n = -2; out = {1} + {2}", "2.0**-2 + float32(x)**-2", ["int8"])
case("a -> int32 out: out = a", "if that is what you mean, convert it: {}(...)", "out = {1}(a)", "int32(a)")
case("out = a ^ 2", "^ is exclusive or, on integers; write {} for a power", "out = a {1} 2", "a*a", ["float32", "complex64"])
case("out = (a > 0) & b", "& works on integers and binds tighter than a comparison: bracket each one, or write {}", "out = (a > 0) {1} b", "logical_and(a > 0, b)")
case("out = floor(a)", "it works on {}", types=["complex64"])
case("out = a - b", "write {}", "out = {1}", "not_equal(a, b)", ["bool"])
case("x -> out: out = -x", "write {}", "out = {1}", "logical_not(x)", ["bool"])
case("x -> out: out = sign(x)", "convert it, as in {}", "out = sign({1})", "sign(int8(x))", ["bool"])
case("out = gcd(a, b)", "write {}", "out = {1}", "gcd(int8(a), int8(b))", ["bool"])
case("out = lcm(a, b)", "write {}", "out = {1}", "lcm(int8(a), int8(b))", ["bool"])
case("out = ldexp(a, b)", "convert it: {}(...)", "out = ldexp(a, {1}(b))", "ldexp(a, int64(b))")
case("out = 0; for range a { out += 1 }", "convert it: {}(...)", "out = 0; for range {1}(a) { out += 1 }", "maximum(int64(a), 0)")
case("a -> T out: out = T(a)", "pass the output, or name a type", "a -> float32 out: out = float32(a)", "a")
case(ROW + "out = var(u, dtype=int32)", "it needs a float type", "out = var(u, dtype=float64)", "var(u, dtype=float64)", ["int8"])
case("a, k -> out: out = a * 10**k", "make an operand a float to get a float, or convert it with int64(...) to wrap as an array does", "out = a * 10.0**k", "a * 10**19")
case("a, k -> out: out = a * 10**k", "{}convert it with {}(...) to wrap as an array does", "out = a * {2}(10)**k", "a * int64(10)**19")
case("a, k -> out: out = a * (2 << 4*k)", "multiply by a power of 2.0 to get a float, or convert an operand with int64(...) to wrap as an array does",
     "out = a * (2 * 2.0**(4*k))", "a * 2.0**77")
case("out = normal(a, b)", "it draws from a seed and a counter, not from a range or a mean; to convert a whole number, write {}(...)",
     "out = normal({1}(a), 1) == normal(int32(a), 1)", "a == a")
case("a -> out: out = a + normal(0, 1)", "give each draw a counter of its own, as in {}", "seed, mean, deviation = 1, a, 0; out = {1}", "a")
case("a -> out: out = a + uniform(0, 1)", "give each draw a counter of its own, as in {}", "seed, low, high = 1, 5, 6; out = 0*a + floor({1})", "0*a + 5")

# Reductions.
case("a -> out: out = sum(a)", 'give the argument a core dimension in the signature, as in "{}"', "args {1}: out = sum(a)", "a.sum(-1)", ALL)
case("out = a @ b", 'write *, or declare a core dimension, as in "{}"', "args {1}: out = a @ b", "vecdot(conj(a), b)", ALL)
case("a -> out: out = sum(a + ones(3))", 'give an argument a core dimension in the signature, as in "{}"', "args {1}: out = sum(a + ones(n))", "(a + 1).sum(-1)")
case("a -> out: out = 0; for _, v := range a { out += v }", 'give the argument a core dimension in the signature, as in "{}"',
     "args {1}: out = 0; for _, v := range a { out += v }", "a.sum(-1)")
case(ROW + "out = u", "reduce it, as in {}(...), or declare the output as {}", "out = {1}(u)", "u.sum()")
case(ROW + "out = u", "{}declare the output as {}", "u[n] -> {2}: out = u", "u")
case(ROW + "out[0] = sum(u)", "write just {}, with no index", "{1} = sum(u)", "u.sum()", ALL)
case(ROW + "out = sum(u, axis=1)", "leave it out: the call's axis option says which of the operand's axes that is", "out = sum(u)", "u.sum()")
case(TO_ROW + "out = u - max(u, -1)", "write {} for the axis, or {} for the number", "out = u - {1}", "u - u.max(-1)", ALL)
case(TO_ROW + "out = min(u, 0)", "write {} for the axis, or {} for the number", "out = {2}", "minimum(u, 0)", ["int8"])
case(ROW + "out = sum(u, initial=u)", "reduce it first", "out = sum(u, initial=sum(u))", "2*u.sum()")
case(ROW + "out = sum(sum(u))", "the arguments that have core dimensions are arrays")
case(ROW + "out = 0; if u > 2 { out = 1 }", "write {}(...) or {}(...); {} chooses for each element", "out = 0; if {1}(u > 2) { out = 1 }; if {2}(u > 2) { out = 2 }", "1 * any(u > 2) + all(u > 2)")
case("x[n] -> out: t = 0; if n > 1 { t = x }; out = sum(t)", "make it an array on all of them: {} is zeros like x", "t = {1}; if n > 1 { t = x }; out = sum(t)", "x.sum()")
case("x[n] -> out: t = 1; if n > 5 { t = x[::-1] }; out = sum(t)", "make it an array on all of them, as with {} in the place of 1", "t = {1}; if n > 5 { t = x[::-1] }; out = sum(t)", "3")
case(ROW + "out = max(u[3:])", "give it an initial value", "out = max(u[3:], initial=1)", "u[3:].max(initial=1)")
case("a[m,n] -> out[m,n]: out = cumsum(a)", "name one, as in {}", "out = cumsum(a, {1})", "cumsum(a, axis=0)")
case("a[m,n] -> out[m]: out = a.sum(axis=2)", "a body sees only the core dimensions")
case("a[m,m] -> out: out = sum(dot(a, a[None]))", "{} multiplies stacks of matrices", "out = sum(a {1} a[None])", "dot(a, a[None]).sum()", ["int8"])

# Indices and shapes.
case("u[n], a -> out: out = a[0]", 'an argument is an array if the signature gives it dimensions, as in "{}"', "args {1}: out = a[0]", "a[:, 0]")
case(ROW + "out = u[n/2]", "{} divides integers, and {}(...) converts", "out = u[n{1}2] + u[{2}(n/2)]", "2*u[1]")
case("x[n] -> out: mask = x > 0; out = sum(x[mask])", "{} chooses elements, and {} leaves some out", "mask = x > 0; out = {2}", "x[x > 0].sum()", ALL)
case("x[n] -> out: out = sum(x[:x])", "{} is the length of an array", "out = sum(x[:{1}])", "x.sum()")
case("x[n], k -> out: out = sum(x[::k-17])", "an array of indices can have any step, as in {}", "step = k-17; m = (n + step - 1) // step; out = sum({1})", "x[::2].sum()")
case("x[n] -> out: out = x.shape", "pick one size, as in {}", "out = {1}", "3")
case("x[m], u[n] -> out: out = x @ u", "give them one name in the signature, or check the order of the axes: x[:, None] is a column", "x[n], u[n] -> out: out = x @ u", "x @ u", ["int8"])
case("a[m,n], x[m] -> out[m,n]: out = a * x", "{}order of the axes: {} is a column", "out = a * {2}", "a * x[:, None]")
case("x[n], k -> out[n]: j = k - 18; out = x * x[j:j+1]",
     "an axis is broadcast only if it can never be longer than 1, as in x[k{}]", "out = x * x[k - 18{1}]", "x * x[1]")
case("a[m,n] -> out[m]: out = a", "reduce it, as in {}(...), or assign to a slice", "out = {1}(a, axis=1)", "a.sum(1)")
case("u[n] -> out[2]: out = (u[0], u[1])", "in a kernel with core dimensions, {} is an array; to assign several names, leave the brackets out", "a, b = u[0], u[1]; out = {1}", "u[:2]")
case("u[n] -> out[2,n]: out = [u, -u]", "join larger arrays with stack((a, b))", "out = stack((u, -u))", "[u, -u]")
case("u[n], i[n], k -> out: out = sum(k > n ? u[:i[0]] : 0)", "assign the size or the slice's bound to a name first", "m = i[0]; out = sum(k > n ? u[:m] : 0)", "u[:2].sum()")
case("u[n] -> out[m]: out = concatenate((0, u))", "put it in a list, as in {}", "x = u; out = {1}", "concatenate(([0], u))")
case("a[n,m] -> out: out = sum(sliding_window_view(a, 3))", "name the ones to slide along, as in {}",
     "out = sliding_window_view(a, 3, {1})[0, 1, 2]", "a[2, 1]")
case("u[n] -> out[m]: out = pad(u, 1, 'mean')", "it can be {}, {}, {}, {}, {}", "out = pad(u, 1, {2})", "pad(u, 1, 'edge')")
case("i[n] -> out: start = i[0] << 50; out = sum(arange(start, start + 3))", "write {}", "start = i[0] << 50; count = 3; out = sum({1})", "arange(2**51, 2**51 + 3).sum()")

# Arrays that are written.
case("u[n] -> out: u[0] = 1; out = sum(u)", "work on an output or a copy, or put {} after the arrow too, to update it in place", "u[n] -> {1}[n]: u[0] = 1", "[1, *u[1:]]")
case("i[n] -> out: t = zeros(i[0]); t[0] = 1; out = sum(t)", "an array is kept only if {}; make it a slice of such an array",
     "t = zeros(n)[:i[0]]; t[0] = 1; out = sum(t)", "1.0")
case("x[n], i[n] -> y[n]: y[i] = x", "write a loop, as in {}", "{1}", "x[[1, 2, 0]]")
case("u[3] -> out[3]: t = zeros_like(out); t[0] = u[1]; out = t", 'give the output a type in the signature, as in "{}"', "args {1}: t = zeros_like(y); t[0] = x[1]; y = t", "[x[1], 0, 0]")
case(TO_ROW + "s = u; s += 1; out = u", "as in NumPy, {}; to keep them apart, take a {}", "s = u{2}; s += 1; out = u", "u")
case("u[n] -> y[2,n]: row = y[0]; y = 1; row += u", "to keep the old elements, use .copy(); to see the new ones, assign to {}",
     "row = y[0]; {1} = 1; row += u", "[1 + u, ones(3)]")

# Functions.
TIMES = "func f(x, y) { return x*y }; "
product("if a > 0 { " + TIMES + "}", "move it to the top of the body", TIMES + "out = f(a, b)")
product("func f(float32 x) { return x }", "write just its name: {}", TIMES + "out = f(a, b)")
product(TIMES + "out = f(a)", "it is defined as {}", TIMES + "x, y = a, b; out = {1}")
product("func f(x) { return x*b }; out = f(a)", "a function sees only its parameters and what it has assigned: pass {} as an operand",
        "func f(x, {1}) { return x*b }; out = f(a, {1})")
product("func f(x, y) { if x > 0 { return x*y } }", "end it with a return, since a loop may run no iterations and an if may take neither side", TIMES + "out = f(a, b)")
product("func f(x, y) { z = x*y }; out = f(a, b)", "return a value from it, or call it as a statement", TIMES + "out = f(a, b)")
product("func f(x) { return x, x }; out = f(a)", "assign them all, as in {} = f(...)", "func f(x, y) { return x, y }; {1} = f(a, b); out = r1*r2")
case("func f(x) { return f(x) }", "a function is inlined, so it cannot be recursive: write a loop")
case("func f0(x) { return x }; " + "".join(f"func f{i + 1}(x) {{ return f{i}(f{i}(x)) }}; " for i in range(20)) + "out = f20(a)",
     "each call copies its function and all that it calls; a loop repeats one copy")
BUMP = "func f(p) { p[0] = 1; return 2 }; out = u; "
case(TO_ROW + BUMP + "out = out + f(out)", "give the call a statement of its own", BUMP + "t = f(out); out = out + t", "array([1, *u[1:]]) + 2")
case(ROW + "func f(x) { for i := range x { return x[i:] }; return x }; out = sum(f(u))", "break, and return it after the loop",
     "func f(x) { k = 0; for i := range x { k = i; break }; return x[k:] }; out = sum(f(u))", "sum(u)")
case("out = a.kind", "write {}", "func f(x) { return {1} == 'f' }; out = f(a)", "a*0 == 0")
case("out = a.dtype", "call it to convert, as in {}", "x -> out: out = {1}", "x")
case("k = None; if a > 0 { k = 1 }; out = k", "assign those only under conditions on constants, in a function")

# Sorting and searching.
case(TO_ROW + "out = u.sort()", "NumPy's method works in place; write y = {}", "x = u; out = {1}", "sort(u)")
case("z[n] -> out[n]: out = argsort(z)", "{} gives the indices that sort by real parts, and then by imaginary ones",
     "u[n] -> out[n]: z = u; out = {1}", "argsort(u, stable=True)", ["complex64"])
case(ROW + "out = sum(sort(arange(int64(u[0]))))", "make it a slice of an array whose shape the sizes and the scalar operands give",
     "out = sum(sort(arange(n)[:int64(u[0] > 0) + 2]))", "sum(arange(int(u[0] > 0) + 2))")
case("u[3] -> out[3]: out = lexsort(u)", "give several arrays, as in {}", "u[n], v[n] -> out[n]: a, b = u, v; out = {1}", "lexsort((u, v))")
case("a[m,n] -> out[n]: out = lexsort(a)", 'give that size as a number in the signature, as in "{}", or list the arrays in brackets',
     "{1} -> out[n]: out = lexsort(a)", "lexsort(a)")
for bins in "[1, 3, 4]", "(1, 3, 4)":
    case(f"x -> out: out = digitize(x, {bins})", 'declare a core dimension for the inputs and the outputs, as in "{}"',
         "args {1}: out = digitize(x, " + bins + ")", "digitize(x, [1, 3, 4])")
case("a[n,n] -> out: out = searchsorted(a, 1)", 'to search each row, declare just one core dimension, as in "a[n], v -> out"',
     "a[n] -> out: out = searchsorted(sort(a), 1)", "(a < 1).sum(-1)")

# CUDA C.
cuda("T x -> T y: y += x;", "to start from zero, write {} first. To start from the array's values, name {} on both sides of the arrow", "{1} y += x;", "x")
cuda("T x -> T y: y += x;", "{}, name {} on both sides of the arrow", "T x, T {2} -> T y: y += x;", "x + y")
cuda("T a, T b -> T out: // nothing", "write a statement, such as {}", "{1}", "a*b")
cuda("args a, b, out: out = a*b;", 'write it as in "{}"', "args {1}: out = a*b;", "a*b")
cuda("T a, T b -> T out: T t = a*b;", "write {} = ...; in the body", "{1} = a*b;", "a*b")
cuda("T a, T new -> T out: out = a;", "choose a name of ASCII letters, digits and underscores that is not a keyword of C++", "T a, T b -> T out: out = a*b;", "a*b")
cuda("T a[n] -> T out: out = a[0];", "write this kernel in the kernel language, or fold with an operator in CUDA C by Reduce or Accumulate")
cuda("T a -> T out: out = a;\0", "the text must be UTF-8")
cuda("T a -> T out: out = a" + "+a" * 2001, "split it into statements")
cuda("T a -> T out: if (a) out = 0;" + " else if (a) out = 1;" * 2001, "use a switch or a table")
