package difftest_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
)

// This file makes a program's arguments and its statements on numbers, and keeps track of its names.

// family is the lowering that a program is written for.
type family int

const (
	elementwise family = iota
	rows               // whose body takes its arrays whole
	vectors            // a generalized ufunc on cores of one axis
	matrices
)

func (f family) String() string { return [...]string{"elementwise", "rows", "vectors", "matrices"}[f] }

// familyOf has the seeds take the families in turn.
func familyOf(seed int) family {
	turns := [...]family{vectors, elementwise, rows, vectors, matrices}
	return turns[seed%len(turns)]
}

// variable is a name that the next statement may use.
type variable struct {
	*expr
	isFixed  bool // whether it is an input, a size or a counter, which other statements leave alone
	isOutput bool

	// For an array:
	memory  *variable   // the name that first had its elements
	sources []*variable // the memory that it is computed from, wherever it is used
	retired bool        // whether gpuelem would be likely to refuse it now
}

type generator struct {
	*rand.Rand
	family    family
	typ       elemType // of the data
	aliasing  bool     // whether most statements name and update arrays, or most make loops
	isDaring  bool     // whether to write what gpuelem may refuse
	isPlain   bool     // whether to make only loops that an optimiser can see through
	variables []*variable
	loops     []*loop
	cuts      map[string]cut
	written   map[string]bool
	names     int
	budget    int // how many more statements to make

	n, k       *expr // a size and a small scalar
	result     *expr // the output that locals end up in
	unassigned *expr // an output that is left to start as zeros, or nil
}

func generate(seed int) program {
	g := &generator{Rand: rand.New(rand.NewPCG(uint64(seed), 0)), family: familyOf(seed), cuts: map[string]cut{}, written: map[string]bool{}}
	g.typ = pick(g, int32T, int32T, int32T, int64T, int64T, int8T, int16T, uint8T, uint32T, float32T, float32T, float64T)
	g.aliasing = g.family == rows && g.chance(70) || g.family > rows && g.chance(40)
	g.isDaring = g.aliasing && g.chance(65)
	g.isPlain = !g.aliasing && g.chance(35)
	g.budget = only(!g.isPlain, 3+g.IntN(5))

	args := g.arguments()
	body := g.start(args)
	if !g.aliasing {
		body = append(body, g.loop()...)
	} else if g.chance(70) {
		body = append(body, g.changeUnderAlias()...)
	}
	for range only(g.isPlain, 2) {
		body = append(body, g.loop()...)
	}
	for g.budget > 0 {
		body = append(body, g.statement()...)
	}
	body = append(body, g.finish(args)...)
	for i, arg := range args {
		args[i].out = arg.out && (!arg.in || g.written[arg.name])
	}
	return program{args, body}
}

func (g *generator) chance(percent int) bool { return g.IntN(100) < percent }

func pick[T any](g *generator, items ...T) T { return items[g.IntN(len(items))] }

// option is one of several ways to make something. A way that does not apply gives the zero value.
type option[T any] struct {
	weight int
	make   func() T
}

// weighted tries options at random until one gives something.
func weighted[T any](g *generator, isNothing func(T) bool, options []option[T]) T {
	total := 0
	for _, o := range options {
		total += o.weight
	}
	for {
		i, draw := 0, g.IntN(total)
		for ; draw >= options[i].weight; i++ {
			draw -= options[i].weight
		}
		if made := options[i].make(); !isNothing(made) {
			return made
		}
	}
}

func (g *generator) anyExpr(options []option[*expr]) *expr {
	return weighted(g, func(e *expr) bool { return e == nil }, options)
}

func (g *generator) anyStmts(options []option[[]*stmt]) []*stmt {
	return weighted(g, func(list []*stmt) bool { return list == nil }, options)
}

// only returns a weight if a condition holds, and otherwise 0.
func only(holds bool, weight int) int {
	if holds {
		return weight
	}
	return 0
}

func (g *generator) arguments() []argument {
	g.n, g.k, g.result = name("n", weak), name("k", weak), name("r", g.typ)
	var x, u []string
	switch g.family {
	case elementwise:
	case matrices:
		x, u = []string{"m", "n"}, []string{pick(g, "m", "n", "n")}
	default:
		x = []string{"n"}
		if g.family == vectors && g.chance(20) {
			x, g.n = []string{"4"}, number(4)
		}
		u = x
	}
	args := []argument{
		{name: "x", typ: g.typ, dims: x, in: true, out: g.chance(30 + only(g.aliasing, 30))},
		{name: "u", typ: g.typ, dims: u, in: true},
		{name: "t", typ: pick(g, int32T, int64T), in: true},
		{name: "k", typ: weak, in: true},
	}
	if g.family == elementwise {
		args = append(args, argument{name: "n", typ: weak, in: true})
	} else if g.chance(70) {
		args = append(args, argument{name: "y", typ: g.typ, dims: pick(g, x, x, u), out: true})
	}
	return append(args, argument{name: "r", typ: g.typ, out: true})
}

// start declares the arguments, and returns the statements that let the outputs be read.
func (g *generator) start(args []argument) (list []*stmt) {
	for _, arg := range args {
		if arg.typ == weak || arg.name == g.result.text {
			continue
		}
		e := name(arg.name, arg.typ, arg.dims...)
		switch {
		case arg.in:
		case g.canIndex() && g.chance(50):
			g.unassigned = e
		default:
			list = append(list, assign(e, "=", g.array(arg.dims, 1)))
		}
		v := g.declare(e)
		v.isFixed, v.isOutput = !arg.out, arg.out
	}
	if !g.aliasing && g.chance(30) {
		list = append(list, g.newNumber(weak)...)
	}
	return append(list, g.newNumber(g.typ)...)
}

// finish returns the statements that make every local matter to the outputs.
func (g *generator) finish(args []argument) (list []*stmt) {
	total := g.digest(slices.DeleteFunc(slices.Clone(g.variables), func(v *variable) bool {
		return slices.ContainsFunc(args, func(arg argument) bool { return arg.name == v.text })
	}))
	list = append(list, assign(g.result, "=", total))
	if y := g.unassigned; y != nil {
		// An output starts as zeros only if the body has an index.
		list = append(list, assign(index(y, y.dims, slice(nil, number(1), 1)), "+=", number(1)))
	}
	return list
}

// digest returns a number that depends on each of some variables, or nil if there are none.
func (g *generator) digest(variables []*variable) (total *expr) {
	for i, v := range variables {
		term := v.expr
		switch {
		case v.retired, v.dims != nil && !g.canReduce():
			continue
		case v.dims != nil:
			term = convert(g.typ, reduction("sum", term, allAxes))
		case v.typ != g.typ:
			term = convert(g.typ, binary(term, "%", number(97)))
		}
		if total == nil {
			total = term
		} else {
			total = binary(total, "+", binary(term, "*", number(2*(i%4)+1)))
		}
	}
	return total
}

func (g *generator) newName(prefix string) string {
	g.names++
	return fmt.Sprint(prefix, g.names)
}

func (g *generator) declare(e *expr) *variable {
	v := &variable{expr: e}
	v.memory = v
	g.variables = append(g.variables, v)
	return v
}

// variable picks one that passes a test, or returns nil. Later names are likelier, so that few go unused.
func (g *generator) variable(test func(v *variable) bool) *variable {
	found := slices.DeleteFunc(slices.Clone(g.variables), func(v *variable) bool { return v.retired || !test(v) })
	if len(found) == 0 {
		return nil
	}
	return found[max(g.IntN(len(found)), g.IntN(len(found)))]
}

// accumulator picks a number of the data's type that may be assigned.
func (g *generator) accumulator() *expr {
	v := g.variable(func(v *variable) bool { return v.dims == nil && v.typ == g.typ && !v.isFixed })
	g.written[v.text] = true
	return v.expr
}

// block makes the statements between braces. Its own names end there.
func (g *generator) block() []*stmt {
	outer := len(g.variables)
	list := g.statement()
	for g.budget > 0 && g.chance(35) {
		list = append(list, g.statement()...)
	}
	own := slices.Clone(g.variables[outer:])
	g.variables = g.variables[:outer]
	if total := g.digest(own); total != nil {
		list = append(list, assign(g.accumulator(), "+=", total))
	}
	return list
}

func (g *generator) statement() []*stmt {
	g.budget--
	hasRoom, hasArrays := g.budget >= 0, g.family != elementwise
	return g.anyStmts([]option[[]*stmt]{
		{12, g.updateNumber},
		{only(hasRoom, 2), func() []*stmt { return g.newNumber(g.typ) }},
		{1 + only(len(g.loops) > 0, 8), g.updateWeak},
		{2, g.swapNumbers},
		{only(hasRoom, 4), g.branch},
		{only(hasRoom && len(g.loops) < 3, 5+only(!g.aliasing, 6)), g.loop},
		{only(hasRoom && len(g.loops) > 0, 4), g.guard},
		{only(g.canIndex(), 8), g.storeElement},
		{only(g.canIndex(), 1), g.swapElements},
		{only(hasArrays, 2+only(g.aliasing, 24)), g.newArray},
		{only(hasArrays, 3+only(g.aliasing, 16)), g.updateArray},
		{only(hasArrays, 2+only(g.aliasing, 12)), g.assignArray},
		{only(g.aliasing, 4), g.assignTwoArrays},
		{only(hasArrays, 2+only(g.aliasing, 12)), g.assignTogether},
	})
}

func (g *generator) newNumber(t elemType) []*stmt {
	start := number(g.IntN(3))
	if t != weak && (!t.isRoomy() || g.chance(40)) {
		start = g.number(1)
	}
	v := g.declare(name(g.newName("s"), t))
	return []*stmt{assign(v.expr, "=", start)}
}

func (g *generator) updateNumber() []*stmt {
	s, x := g.accumulator(), g.number(2)
	if slices.Contains(x.names(), s.text) && g.chance(85) {
		x = g.term() // or s - s would often erase all that came before
	}
	scaled := binary(binary(s, "*", number(3)), "+", x)
	if g.typ.float {
		scaled = binary(scaled, "%", number(101))
	}
	return []*stmt{pick(g,
		assign(s, "+=", x), assign(s, "+=", x), assign(s, pick(g, "-", g.operator())+"=", x),
		assign(s, "=", scaled), assign(s, "=", scaled), assign(s, "=", binary(x, "-", s)),
	)}
}

func (g *generator) updateWeak() []*stmt {
	v := g.variable(func(v *variable) bool { return v.typ == weak && !v.isFixed })
	x := g.integer()
	if v == nil || x.typ != weak {
		return nil
	}
	return []*stmt{pick(g,
		assign(v.expr, "++", number(1)), assign(v.expr, "+=", x), assign(v.expr, "=", x),
		assign(v.expr, "=", binary(binary(v.expr, "*", number(31)), "+", x)), // which soon passes 64 bits
	)}
}

func (g *generator) swapNumbers() []*stmt {
	a, b := g.accumulator(), g.accumulator()
	if a == b {
		next := binary(a, "+", g.term())
		return []*stmt{assignBoth(a, g.declare(name(g.newName("s"), g.typ)).expr, next, a)}
	}
	return []*stmt{assignBoth(a, b, b, binary(a, "+", g.number(1)))}
}

func (g *generator) branch() []*stmt {
	s := when(g.condition(1), g.block()...)
	if g.chance(40) {
		s.otherwise = g.block()
	}
	return []*stmt{s}
}
