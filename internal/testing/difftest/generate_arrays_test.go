package difftest_test

import (
	"slices"
	"strconv"
	"strings"
)

// This file makes expressions that are arrays, and the statements that name and change them.

// cut is how to get a dimension from another: by any of some slices, which are equally long.
type cut struct {
	from   string
	slices []*expr
}

func (g *generator) anyArray() *variable {
	return g.variable(func(v *variable) bool { return v.dims != nil })
}

// length returns the size of a dimension, or nil if no name has it.
func (g *generator) length(dim string) *expr {
	if n, err := strconv.Atoi(dim); err == nil {
		return number(n)
	}
	if dim == "m" || dim == "n" {
		return name(dim, weak)
	}
	if v := g.variable(func(v *variable) bool { return slices.Equal(v.dims, []string{dim}) }); v != nil {
		return callOf("len", v.expr, weak)
	}
	return nil
}

// isKept reports whether gpuelem has memory for an array's elements: an argument's, or a thread's if they are few.
func (v *variable) isKept() bool {
	_, err := strconv.Atoi(v.memory.dims[0])
	return v.memory.isOutput || err == nil
}

func (g *generator) anyView() *expr { return g.viewOf(g.anyArray()) }

// viewOf makes a view of any shape, which is often the whole array.
func (g *generator) viewOf(v *variable) *expr {
	x, all := v.expr, slice(nil, nil, 1)
	if !g.canIndex() || g.chance(35) {
		return x
	}
	if len(x.dims) == 2 {
		x = pick(g, index(x, x.dims[1:], g.place(x.dims[0])), index(x, x.dims[1:], g.place(x.dims[0])), index(x, x.dims[:1], all, g.place(x.dims[1])))
		if g.chance(70) {
			return x
		}
	}
	if g.chance(20) {
		return index(x, x.dims, slice(nil, nil, pick(g, 1, -1)))
	}
	c := cut{from: x.dims[0], slices: g.slices()}
	dim := c.from + "[" + c.slices[0].String() + "]"
	g.cuts[dim] = c
	return index(x, []string{dim}, pick(g, c.slices...))
}

func (g *generator) slices() []*expr {
	i := g.integer()
	return pick(g,
		[]*expr{slice(number(1), nil, 1), slice(nil, number(-1), 1)},
		[]*expr{slice(number(1), nil, 1), slice(nil, number(0), -1)},
		[]*expr{slice(nil, nil, 2), slice(nil, nil, -2)},
		[]*expr{slice(i, nil, 1)},
		[]*expr{slice(nil, i, 1)},
		[]*expr{slice(plus(i, -2), plus(i, 2), 1)},
		[]*expr{slice(i, nil, -1)},
	)
}

// viewLike makes a view that has those dims, or returns nil.
func (g *generator) viewLike(dims []string) *expr {
	if c, ok := g.cuts[dims[0]]; ok && g.chance(70) {
		if x := g.viewLike([]string{c.from}); x != nil {
			return index(x, dims, pick(g, c.slices...))
		}
	}
	v := g.variable(func(v *variable) bool {
		return slices.Equal(v.dims, dims) || len(dims) == 1 && len(v.dims) == 2 && slices.Contains(v.dims, dims[0])
	})
	switch {
	case v == nil:
		return nil
	case len(v.dims) == len(dims) && g.canIndex() && g.chance(10) && (g.isDaring || v.memory.isFixed):
		return index(v.expr, dims, slice(nil, nil, -1))
	case len(v.dims) == len(dims):
		return v.expr
	case v.dims[1] == dims[0]:
		return index(v.expr, dims, g.place(v.dims[0]))
	case g.chance(30):
		return index(callOf("T", v.expr, v.typ, v.dims[1], v.dims[0]), dims, g.place(v.dims[1]))
	}
	return index(v.expr, dims, slice(nil, nil, 1), g.place(v.dims[1]))
}

// array makes one of the data's type. Some name must have those dims, or those that they are cut from.
func (g *generator) array(dims []string, depth int) *expr {
	if depth > 0 && g.chance(80) {
		return g.computed(dims, depth)
	}
	for {
		if x := g.viewLike(dims); x != nil {
			return x
		}
	}
}

// computed makes an array that is no view.
func (g *generator) computed(dims []string, depth int) *expr {
	x := g.array(dims, depth-1)
	matrix := g.variable(func(v *variable) bool { return len(v.dims) == 2 && len(dims) == 1 && slices.Contains(v.dims, dims[0]) })
	return g.anyExpr([]option[*expr]{
		{8, func() *expr { return g.arithmetic(x, g.operand(depth-1)) }},
		{6, func() *expr { return g.arithmetic(x, g.array(dims, 0)) }},
		{only(len(dims) == 2, 3), func() *expr { return g.arithmetic(x, g.array(dims[1:], 0)) }},
		{only(len(dims) == 1 && g.canReduce(), 2), func() *expr { return convert(g.typ, callOf("cumsum", x, sumType(x.typ), dims...)) }},
		{only(g.canIndex(), 1), func() *expr { return callOf("copy", x, x.typ, dims...) }},
		// NumPy computes both sides of a where, so neither may fault.
		{only(x.kind == nameExpr, 2), func() *expr {
			e := apply("where", x, number(g.IntN(4)))
			e.args = slices.Insert(e.args, 0, binary(g.array(dims, 0), pick(g, comparisons...), g.number(0)))
			return e
		}},
		{only(matrix != nil, 4), func() *expr {
			if matrix.dims[0] == dims[0] && g.chance(40) {
				return product(matrix.expr, g.array(matrix.dims[1:], 0))
			}
			return convert(g.typ, reduction(pick(g, "sum", "sum", "max"), matrix.expr, 1-slices.Index(matrix.dims, dims[0])))
		}},
	})
}

// newArray gives a new name to a view, or to an array of its own.
func (g *generator) newArray() []*stmt {
	x := g.anyExpr([]option[*expr]{
		{4, func() *expr { return g.anyArray().expr }},
		{4, g.anyView},
		{5, func() *expr { return g.computed(g.anyView().dims, 1) }},
		{only(g.canIndex(), 2), func() *expr {
			return &expr{kind: listExpr, args: []*expr{g.strongNumber(), g.number(0), number(g.IntN(4))}, typ: g.typ, dims: []string{"3"}}
		}},
		{only(g.canIndex(), 1), func() *expr { return callOf("zeros", number(3), g.typ, "3") }},
		{only(g.isDaring, 1), func() *expr {
			a := g.anyArray().expr
			return choice(g.condition(0), a, g.array(a.dims, 0))
		}},
	})
	return []*stmt{assign(g.nameFor(x), "=", x)}
}

// changeUnderAlias gives an array a second name, and then changes it through either.
func (g *generator) changeUnderAlias() (list []*stmt) {
	if g.rebindable() == nil || g.chance(40) {
		list = g.newArray()
	}
	v := g.rebindable()
	view := pick(g, v.expr, g.viewOf(v))
	list = append(list, assign(g.nameFor(view), "=", view))
	alias := g.variables[len(g.variables)-1]
	g.budget -= 2
	if g.chance(35) {
		x := g.arithmetic(v.expr, g.operand(0))
		g.rebind(v, x)
		return append(list, assign(v.expr, "=", x))
	}
	v = pick(g, v, alias)
	list = append(list, assign(v.expr, g.operator()+"=", pick(g, g.number(0), number(1+g.IntN(5)))))
	g.change(v)
	return list
}

// strongNumber makes a number that is weak on no path.
func (g *generator) strongNumber() *expr {
	return &expr{kind: convertExpr, args: []*expr{g.number(0)}, typ: g.typ}
}

// nameFor declares a name that is about to be given an array.
func (g *generator) nameFor(x *expr) *expr {
	dims := x.dims
	if c, ok := g.cuts[dims[0]]; ok && (c.slices[0].names() != nil || g.cuts[c.from].slices != nil) {
		dims = []string{g.newName("len")} // the slice's bounds may not outlast the name
	}
	e := name(g.newName("a"), x.typ, dims...)
	g.follow(g.declare(e), x)
	return e
}

// follow notes where a name that is given x has its elements from.
func (g *generator) follow(v *variable, x *expr) {
	named := func(text string) *variable {
		if i := slices.IndexFunc(g.variables, func(v *variable) bool { return v.text == text }); i >= 0 {
			return g.variables[i]
		}
		return &variable{expr: &expr{}}
	}
	base := x
	for base.kind == indexExpr || base.text == "T" {
		base = base.args[0]
	}
	if base.kind == nameExpr {
		v.memory, v.sources = named(base.text).memory, named(base.text).sources
		return
	}
	var sources []*variable
	for _, text := range x.names() {
		if from := named(text); from.dims != nil {
			sources = slices.Concat(sources, from.sources, []*variable{from.memory})
		}
	}
	if v.memory, v.sources = v, sources; v.isKept() {
		v.sources = nil
	}
}

// retire gives up the locals that gpuelem would refuse to read, unless the program dares to find out.
func (g *generator) retire(test func(v *variable) bool) {
	for _, v := range g.variables {
		if v.dims != nil && !v.isFixed && !v.isOutput && test(v) && !g.isDaring {
			v.retired = true
		}
	}
}

// retireComputed retires the arrays that are computed from memory that changes. Rows are always computed in order.
func (g *generator) retireComputed(changes func(source *variable) bool) {
	g.retire(func(v *variable) bool {
		return g.canIndex() && slices.ContainsFunc(v.sources, func(source *variable) bool { return source.isKept() && changes(source) })
	})
}

// change notes that v's elements are about to change in place.
func (g *generator) change(v *variable) {
	g.written[v.memory.text] = true
	g.retireComputed(func(source *variable) bool { return source == v.memory })
	g.retire(func(other *variable) bool {
		return other != v && other.memory == v.memory && (!v.isKept() || !g.canIndex())
	})
	if v.memory.isFixed {
		v.memory = v // an input is never written
	}
}

// writable picks an array whose elements can be assigned, or returns nil.
func (g *generator) writable() *variable {
	return g.variable(func(v *variable) bool { return v.dims != nil && v.isKept() && !v.memory.isFixed })
}

// rebindable picks an output or a local that can be given a whole array, or returns nil.
func (g *generator) rebindable() *variable {
	return g.variable(func(v *variable) bool {
		return v.dims != nil && !v.isFixed && (v.isOutput || !g.canIndex() || len(g.loops) == 0 || v.memory == v && v.isKept())
	})
}

func (g *generator) storeElement() []*stmt {
	v := g.writable()
	if v == nil {
		return nil
	}
	s := assign(g.element(v), pick(g, "=", "+="), g.number(1))
	g.change(v)
	return []*stmt{s}
}

func (g *generator) swapElements() []*stmt {
	v := g.writable()
	if v == nil {
		return nil
	}
	a, b := g.element(v), g.element(v)
	if len(v.dims) == 2 && g.isDaring {
		a, b = index(v.expr, v.dims[1:], g.place(v.dims[0])), index(v.expr, v.dims[1:], g.place(v.dims[0]))
	}
	g.change(v)
	return []*stmt{assignBoth(a, b, b, a)}
}

// updateArray changes an array in place, through a name or a slice.
func (g *generator) updateArray() []*stmt {
	v, op := g.rebindable(), g.operator()+"="
	target := v.orNil()
	if g.canIndex() && g.chance(60) {
		if v = g.writable(); v != nil {
			target = g.viewOf(v)
		}
	}
	if v == nil {
		return nil
	}
	if target.kind == indexExpr && g.chance(40) {
		op = "="
	}
	x := pick(g, g.number(0), number(1+g.IntN(5)), g.array(target.dims, 0), g.array(target.dims, 1))
	if g.mayOvertake(v, x) {
		return nil
	}
	s := assign(target, op, x)
	g.change(v)
	return []*stmt{s}
}

// mayOvertake reports whether to leave out a store of x in v, which gpuelem refuses unless some order of the stores suits the loads.
func (g *generator) mayOvertake(v *variable, x *expr) bool {
	probe := &variable{expr: x}
	if x.dims == nil || !g.canIndex() || !v.memory.isOutput || !strings.ContainsAny(x.String(), "[(@") {
		return false
	}
	g.follow(probe, x)
	return (probe.memory == v.memory || slices.Contains(probe.sources, v.memory)) && g.chance(70)
}

func (g *generator) assignArray() []*stmt {
	v := g.rebindable()
	if v == nil {
		return nil
	}
	x := pick(g, g.arithmetic(v.expr, g.operand(0)), g.array(v.dims, 1))
	if x == v.expr || len(g.loops) > 0 && !v.isOutput && !g.isDaring {
		x = g.computed(v.dims, 1)
	}
	if g.mayOvertake(v, x) {
		return nil
	}
	g.rebind(v, x)
	return []*stmt{assign(v.expr, "=", x)}
}

// rebind notes that a name is about to be given x.
func (g *generator) rebind(v *variable, x *expr) {
	g.retire(func(other *variable) bool { return g.canIndex() && other != v && other.memory == v && v.isKept() })
	if v.isOutput {
		g.change(v)
	} else {
		g.follow(v, x)
	}
}

// assignTogether makes two assignments, and joins them in a tuple if it can.
func (g *generator) assignTogether() []*stmt {
	change := pick(g, g.assignArray, g.assignArray, g.updateArray, g.updateNumber)
	if g.canIndex() && g.chance(40) {
		change = g.storeElement
	}
	first := change()
	if first == nil {
		return nil
	}
	second := pick(g, change, change, g.assignArray, g.newArray)()
	if second == nil || first[0].op != "=" || second[0].op != "=" {
		return append(first, second...)
	}
	a, b := first[0], second[0]
	if g.chance(30) {
		a, b = b, a
	}
	return []*stmt{assignBoth(a.targets[0], b.targets[0], a.values[0], b.values[0])}
}

// assignTwoArrays swaps two arrays, or names one's old value while it is replaced.
func (g *generator) assignTwoArrays() []*stmt {
	a, b := g.rebindable(), g.rebindable()
	if a == nil || g.canIndex() && !g.isDaring && (a.isKept() || b.isKept()) {
		return nil
	}
	if a != b && slices.Equal(a.dims, b.dims) {
		g.rebind(a, b.expr)
		g.rebind(b, a.expr)
		return []*stmt{assignBoth(a.expr, b.expr, b.expr, a.expr)}
	}
	next := g.computed(a.dims, 1)
	old := g.nameFor(a.expr)
	g.rebind(a, next)
	return []*stmt{assignBoth(a.expr, old, next, a.expr)}
}
