package difftest_test

import "slices"

// This file makes expressions that are one number.

func (g *generator) canIndex() bool { return g.family >= vectors }

// canReduce reports whether a reduction here leaves the program in its family.
func (g *generator) canReduce() bool { return g.canIndex() || g.family == rows && len(g.loops) == 0 }

func (g *generator) operator() string {
	if g.typ.float {
		return pick(g, "+", "+", "-")
	}
	return pick(g, "+", "+", "+", "-", "-", "*", "^", "^", "|", "&")
}

// number makes one of the data's type.
func (g *generator) number(depth int) *expr {
	inner := func() *expr { return g.number(depth - 1) }
	return g.anyExpr([]option[*expr]{
		{4, func() *expr {
			return g.variable(func(v *variable) bool { return v.dims == nil && v.typ == g.typ }).orNil()
		}},
		{2, func() *expr { return convert(g.typ, g.integer()) }},
		{only(g.canIndex(), 3+only(len(g.loops) > 0, 12)), func() *expr { return g.element(g.anyArray()) }},
		{only(depth > 0, 5), func() *expr { return g.arithmetic(inner(), g.operand(depth-1)) }},
		{only(depth > 0, 1), func() *expr { return choice(g.condition(depth-1), inner(), inner()) }},
		{only(depth > 0 && g.canReduce(), 1+only(len(g.loops) == 0, 3)), func() *expr { return g.reduced(depth - 1) }},
	})
}

// term makes a number that differs between turns or between cores.
func (g *generator) term() *expr {
	if g.canIndex() && g.chance(80) {
		return g.element(g.anyArray())
	}
	x := convert(g.typ, g.fromData())
	if g.family == elementwise {
		x = name(pick(g, "x", "u"), g.typ)
	}
	if j := g.counter(); j != nil {
		return binary(x, g.operator(), convert(g.typ, j))
	}
	return x
}

func (v *variable) orNil() *expr {
	if v == nil {
		return nil
	}
	return v.expr
}

// operand makes a number that may meet one of the data's type.
func (g *generator) operand(depth int) *expr {
	return g.anyExpr([]option[*expr]{
		{5, func() *expr { return g.number(depth) }},
		{2, func() *expr { return number(1 + g.IntN(5)) }},
		{only(g.typ.isRoomy(), 3), g.integer},
		{1, g.counter}, // which may not fit
	})
}

// arithmetic joins a, which has the data's type, to b.
func (g *generator) arithmetic(a, b *expr) *expr {
	return g.anyExpr([]option[*expr]{
		{10, func() *expr { return binary(a, g.operator(), b) }},
		{2, func() *expr { return binary(a, "*", b) }},
		{2, func() *expr { return apply(pick(g, "minimum", "maximum"), a, b) }},
		{1, func() *expr { return binary(a, pick(g, "//", "%"), number(2+g.IntN(6))) }},
		{1, func() *expr { return callOf("abs", binary(a, "-", b), g.typ, broadcastDims(a, b)...) }},
	})
}

// counter picks that of a loop around the statement, or returns nil.
func (g *generator) counter() *expr {
	if l := g.countedLoop(); l != nil {
		return l.counter
	}
	return nil
}

// integer makes a small one, which is weak or has a signed type.
func (g *generator) integer() *expr {
	counter := func() *expr {
		j := g.counter()
		if j != nil && !j.typ.isRoomy() {
			return convert(int64T, j)
		}
		return j
	}
	return g.anyExpr([]option[*expr]{
		{10, counter},
		{3, func() *expr {
			if j := counter(); j != nil {
				return pick(g, binary(pick(g, g.n, g.k), "-", j), binary(j, "+", pick(g, g.k, counter())))
			}
			return nil
		}},
		{2, func() *expr { return plus(g.k, -g.IntN(3)) }},
		{2, func() *expr { return plus(g.n, -g.IntN(2)) }},
		{1, func() *expr { return number(g.IntN(5)) }},
		{1, g.fromData},
		{1, func() *expr {
			if v := g.variable(func(v *variable) bool { return v.typ == weak }); v != nil {
				return binary(v.expr, "%", number(7))
			}
			return nil
		}},
	})
}

// fromData makes an integer from 0 to 9, which differs between cores.
func (g *generator) fromData() *expr {
	t := g.variable(func(v *variable) bool { return v.text == "t" }).expr
	if g.chance(60) {
		return t
	}
	return binary(convert(t.typ, g.number(0)), "%", number(5))
}

func (g *generator) condition(depth int) *expr {
	compare := func(a, b *expr) *expr { return binary(a, pick(g, comparisons...), b) }
	return g.anyExpr([]option[*expr]{
		{4, func() *expr { return compare(g.number(0), pick(g, number(g.IntN(6)), g.number(0))) }},
		{3, func() *expr { return compare(g.integer(), g.integer()) }},
		{2, func() *expr { return binary(binary(g.integer(), "%", number(2+g.IntN(2))), "==", number(0)) }},
		{only(len(g.loops) > 0, 3), func() *expr {
			if l := g.countedLoop(); l != nil {
				return g.rareTest(l)
			}
			return nil
		}},
		{only(depth > 0, 3), func() *expr { return binary(g.condition(depth-1), pick(g, "and", "or"), g.condition(depth-1)) }},
		{only(depth > 0, 1), func() *expr { return not(binary(g.condition(0), pick(g, "and", "or"), g.condition(0))) }},
		{only(depth > 0 && g.canReduce(), 1), func() *expr { return reduction("any", compare(g.anyView(), g.number(0)), allAxes) }},
	})
}

func reduction(function string, x *expr, axis int) *expr {
	e := callOf(function, x, reducedType(function, x.typ))
	if e.number = axis; axis != allAxes {
		e.dims = []string{x.dims[1-axis]}
	}
	return e
}

func (g *generator) reduced(depth int) *expr {
	x := g.array(g.anyView().dims, depth)
	return convert(g.typ, g.anyExpr([]option[*expr]{
		{6, func() *expr { return reduction("sum", x, allAxes) }},
		{3, func() *expr { return reduction(pick(g, "max", "min", "argmax"), x, allAxes) }},
		{1, func() *expr { return reduction("sum", binary(x, ">", g.number(0)), allAxes) }},
		{only(len(x.dims) == 1, 1), func() *expr { return product(x, g.array(x.dims, 0)) }},
	}))
}

// product is a @ b, where b has one axis.
func product(a, b *expr) *expr {
	e := binary(a, "@", b)
	if e.dims = nil; len(a.dims) == 2 {
		e.dims = a.dims[:1]
	}
	return e
}

// element picks one of an array's.
func (g *generator) element(array *variable) *expr {
	var places []*expr
	for _, dim := range array.dims {
		places = append(places, g.place(dim))
	}
	if len(places) == 2 && g.chance(20) {
		return index(index(array.expr, array.dims[1:], places[0]), nil, places[1])
	}
	return index(array.expr, nil, places...)
}

// place makes an index along a dimension. It is nearly always in range, unless that is empty.
func (g *generator) place(dim string) *expr {
	along := slices.DeleteFunc(slices.Clone(g.loops), func(l *loop) bool { return l.dim != dim || l.place == nil })
	if len(along) == 0 {
		if n := g.length(dim); n != nil && g.chance(30+only(len(g.loops) > 0, 60)) {
			return binary(g.integer(), "%", n)
		}
		return number(-g.IntN(2))
	}
	l := along[max(g.IntN(len(along)), g.IntN(len(along)))]
	j, n := l.place, l.length
	if !j.typ.isRoomy() || g.chance(60) {
		return j
	}
	if g.chance(6) {
		return pick(g, plus(j, 1), plus(j, -2), binary(j, "+", g.k), binary(j, "*", number(2)))
	}
	return pick(g, plus(j, -1), binary(plus(n, -1), "-", j), binary(number(-1), "-", j), binary(j, "-", n),
		binary(j, "//", number(2)), binary(plus(j, 1), "%", n), apply("maximum", plus(j, -2), number(0)))
}
