package difftest_test

import "slices"

// This file makes loops and their guards. A loop's counter always moves towards its bound, so it ends.

// loop is one whose body is being made.
type loop struct {
	dim     string
	length  *expr // of dim
	counter *expr // nil if it has none
	place   *expr // the counter or the number before it, which is an index along dim; or nil
	low     *expr // the least value of place
	high    *expr // one more than its greatest
	isDown  bool
	step    *stmt // what continue must do first, if the header does not do it
	nudge   *stmt // a change to the counter that the body may make, or nil
}

// countedLoop picks a loop around the statement that has a counter, or returns nil.
func (g *generator) countedLoop() *loop {
	counted := slices.DeleteFunc(slices.Clone(g.loops), func(l *loop) bool { return l.counter == nil })
	if len(counted) == 0 {
		return nil
	}
	return counted[max(g.IntN(len(counted)), g.IntN(len(counted)))]
}

func (g *generator) loop() []*stmt {
	g.retireComputed(func(source *variable) bool { return !source.isFixed })
	l := &loop{dim: "n", length: g.n}
	if g.canIndex() {
		l.dim = pick(g, g.anyArray().dims...)
		l.length = g.length(l.dim)
	}
	if g.canIndex() && g.chance(15) {
		return g.arrayLoop()
	}
	g.chooseBounds(l)
	return g.anyStmts([]option[[]*stmt]{
		{3, func() []*stmt { return g.rangeLoop(l) }},
		{10, func() []*stmt { return g.countingLoop(l) }},
	})
}

// chooseBounds gives a loop a part of its dimension, or now and then a little more than all of it.
func (g *generator) chooseBounds(l *loop) {
	l.low, l.high = number(0), l.length
	if g.chance(30) {
		l.low = pick(g, number(1), g.k, g.k, g.fromData(), binary(l.length, "//", number(2)))
	}
	if g.chance(30) {
		l.high = pick(g, plus(l.length, -1), binary(l.length, "//", number(2)), apply("minimum", l.length, g.k),
			apply("minimum", l.length, g.fromData()), plus(l.length, 2))
	}
	outer := g.countedLoop()
	switch {
	case outer == nil:
	case outer.dim == l.dim && outer.place.typ.isRoomy() && g.chance(50):
		if j := plus(outer.place, g.IntN(2)); g.chance(50) {
			l.low = j
		} else {
			l.high = j
		}
	case g.chance(50):
		l.high = apply("minimum", l.length, pick(g, number(3), g.k)) // so that long cores stay within the steps
	}
}

// isPastEnd reports whether a loop has turns that its dimension lacks.
func (l *loop) isPastEnd() bool { return l.high.String() == plus(l.length, 2).String() }

func (g *generator) rangeLoop(l *loop) (list []*stmt) {
	s := &stmt{kind: rangeStmt, op: ":=", values: []*expr{l.high}}
	if l.low = number(0); g.chance(90) {
		l.counter = name(g.newName("j"), weak)
		l.place, l.nudge, s.targets = l.counter, assign(l.counter, "+=", number(2)), []*expr{l.counter}
		if g.chance(20) {
			s.op, list = "=", []*stmt{assign(l.counter, "=", number(-1))}
			g.declare(l.counter).isFixed = true
		}
	}
	s.body = g.turn(l)
	return append(list, s)
}

// arrayLoop makes one over the elements or the rows of an array.
func (g *generator) arrayLoop() []*stmt {
	x := g.anyArray().expr
	if g.chance(25) {
		x = pick(g, index(x, x.dims, slice(nil, nil, -1)), g.computed(x.dims, 1))
	}
	j, n := name(g.newName("j"), weak), g.length(x.dims[0])
	l := &loop{dim: x.dims[0], length: n, counter: j, place: j, low: number(0), high: n}
	s := &stmt{kind: rangeStmt, op: ":=", targets: []*expr{j}, values: []*expr{x}}
	if g.chance(25) {
		s.body = g.turn(l)
		return []*stmt{s}
	}
	outer, v := len(g.variables), g.declare(name(g.newName("v"), x.typ))
	if v.isFixed = len(x.dims) == 1; !v.isFixed {
		v.dims = x.dims[1:]
		g.follow(v, x)
	}
	s.targets = append(s.targets, v.expr)
	use := assign(g.accumulator(), "+=", g.digest([]*variable{v}))
	s.body = append([]*stmt{use}, g.turn(l)...)
	g.variables = g.variables[:outer]
	return []*stmt{s}
}

// countingLoop makes a loop that has a start, a condition and a step, in one of the ways to write that.
func (g *generator) countingLoop(l *loop) []*stmt {
	t := weak
	if g.chance(35) {
		t = pick(g, int32T, int32T, int64T, int64T, int16T, int8T, uint8T, uint32T, uint64T)
	}
	if !t.isRoomy() {
		// Neither the counter nor its next value may leave the type.
		l.low, l.high = pick(g, number(0), number(0), g.k), l.length
		if t.bits < 32 {
			l.high = apply("minimum", l.length, number(100))
		}
	}
	l.isDown = g.chance(60)
	start, cond, post := g.header(l, t)
	if g.chance(10) {
		cond = binary(cond, "and", not(g.rareTest(l)))
	}
	init := assign(l.counter, "=", start)
	if g.chance(65) {
		init.op = ":="
		return []*stmt{{kind: forStmt, init: init, cond: cond, post: post, body: g.turn(l)}}
	}

	g.declare(l.counter).isFixed = true
	s := &stmt{kind: forStmt}
	switch g.IntN(4) {
	case 0:
		s.cond, s.post, s.body = cond, post, g.turn(l)
	case 1:
		s.init, s.cond, s.post, s.body = init, cond, post, g.turn(l)
		init = assign(l.counter, "=", convert(l.counter.typ, number(0)))
	case 2:
		l.step = post
		s.cond, s.body = cond, append(g.turn(l), post)
	default:
		l.step = post
		s.body = slices.Concat([]*stmt{when(not(cond), &stmt{kind: breakStmt})}, g.turn(l), []*stmt{post})
	}
	return []*stmt{init, s}
}

var mirrored = map[string]string{"<": ">", "<=": ">=", ">": "<", ">=": "<=", "!=": "!="}

// header gives a loop its counter, whose type is t unless that is weak and its start is not.
func (g *generator) header(l *loop, t elemType) (start, cond *expr, post *stmt) {
	ahead := only(g.chance(25) || l.isDown && t.unsigned, 1) // how far the counter is ahead of its place
	first, last := plus(l.low, ahead), plus(l.high, ahead-1)
	start, op, bound := first, "<", plus(l.high, ahead)
	switch {
	case l.isDown && g.chance(35+40*ahead):
		start, op, bound = last, ">", plus(l.low, ahead-1)
	case l.isDown:
		start, op, bound = last, ">=", first
	case g.chance(25 + 50*ahead):
		op, bound = "<=", last
	}
	if t == weak {
		t = start.typ
	}
	l.counter = name(g.newName("j"), t)
	l.place = plus(l.counter, -ahead)
	post, l.nudge = g.step(l.counter, l.isDown, ahead > 0)

	isWhole := l.low.String() == "0" && l.high == l.length
	switch {
	case l.isDown && t.unsigned && g.chance(40):
		// The counter ends by wrapping past zero.
		start, op, bound = plus(convert(t, l.high), -1), "<", l.high
		l.low, l.place, post = number(0), l.counter, assign(l.counter, "--", number(1))
	case isWhole && len(post.op) == 2 && post.op[0] == post.op[1] && len(op) == 1 && g.chance(40):
		op, l.nudge = "!=", nil
	}
	if g.chance(10) {
		return convert(t, start), binary(bound, mirrored[op], l.counter), post
	}
	return convert(t, start), binary(l.counter, op, bound), post
}

// step returns what each turn does to a counter, and what the body may do to it besides.
func (g *generator) step(j *expr, isDown, isPositive bool) (post, nudge *stmt) {
	sign, scale := "+", "*="
	if isDown {
		sign, scale = "-", "//="
	}
	canOvershoot := !isDown || !j.typ.unsigned
	post = assign(j, sign+sign, number(1))
	if canOvershoot {
		nudge = assign(j, sign+"=", number(1+g.IntN(2)))
	}
	switch by := pick(g, number(2), number(2), number(3), plus(g.k, 1), plus(g.fromData(), 1)); {
	case g.chance(60):
	case isPositive && j.typ.isRoomy() && g.chance(40):
		post = assign(j, scale, number(2))
	case !canOvershoot || by.typ != weak && by.typ != j.typ:
		post = assign(j, "=", binary(j, sign, number(1)))
	default:
		post = assign(j, sign+"=", by)
	}
	return post, nudge
}

// turn makes a loop's body.
func (g *generator) turn(l *loop) (body []*stmt) {
	g.loops = append(g.loops, l)
	defer func() { g.loops = g.loops[:len(g.loops)-1] }()
	if l.counter != nil && l.isPastEnd() {
		body = append(body, when(binary(l.place, ">=", l.length), g.leave()...))
	}
	if g.isPlain {
		return append(body, g.plainTurn()...)
	}
	if g.chance(75) {
		body = append(body, g.guard()...)
	}
	body = append(body, g.block()...)
	if g.chance(50) {
		body = append(body, assign(g.accumulator(), "+=", g.term()))
	}
	if l.nudge != nil && g.chance(12) {
		body = append(body, when(g.condition(0), l.nudge))
	}
	return body
}

// plainTurn makes a guard and an addition.
func (g *generator) plainTurn() []*stmt {
	guard, add := g.guard(), assign(g.accumulator(), "+=", g.term())
	if g.chance(20) {
		return append([]*stmt{add}, guard...)
	}
	return append(guard, add)
}

// leave makes a break or a continue.
func (g *generator) leave() []*stmt {
	if g.chance(70) {
		return []*stmt{{kind: breakStmt}}
	}
	if step := g.loops[len(g.loops)-1].step; step != nil {
		return []*stmt{step, {kind: continueStmt}}
	}
	return []*stmt{{kind: continueStmt}}
}

// guard makes a statement that may end a turn early. Optimisers reason most about those that never do.
func (g *generator) guard() []*stmt {
	l := g.countedLoop()
	if l == nil || g.chance(10) {
		return []*stmt{when(g.condition(1), g.leave()...)}
	}
	test := g.rareTest(l)
	return []*stmt{weighted(g, func(s *stmt) bool { return s == nil }, []option[*stmt]{
		{16, func() *stmt { return when(test, g.leave()...) }},
		{2, func() *stmt { return when(test, append(g.updateNumber(), g.leave()...)...) }},
		{2, func() *stmt { return when(binary(test, pick(g, "and", "or", "or"), g.rareTest(l)), g.leave()...) }},
		{2, func() *stmt {
			return &stmt{kind: ifStmt, cond: not(test), body: g.updateNumber(), otherwise: g.leave()}
		}},
		{2, func() *stmt { return when(not(test), g.updateNumber()...) }},
		{1, func() *stmt { return &stmt{kind: assertStmt, cond: not(g.needlessTest(l))} }},
	})}
}

// rareTest makes a test of a loop's counter that holds in few of its turns, or in none.
func (g *generator) rareTest(l *loop) *expr {
	if g.chance(70) {
		return g.needlessTest(l)
	}
	j := l.place
	if j.typ.isRoomy() && g.chance(25) {
		return binary(binary(j, "+", pick(g, number(2), g.k)), pick(g, ">", ">=", "=="), l.length)
	}
	other := g.counter()
	if other == nil || other == l.counter {
		other = pick(g, g.k, g.k, number(g.IntN(4)), plus(l.length, -1), g.fromData())
	}
	return binary(j, pick(g, "==", "==", "<", "<=", ">", ">="), other)
}

// needlessTest makes a test that a loop's bounds rule out. Most look back at the start, which the counter moves away from.
func (g *generator) needlessTest(l *loop) *expr {
	j, end := l.place, pick(g, l.high, l.high, l.length)
	if g.chance(10) {
		return binary(j, "==", pick(g, end, plus(l.low, -1)))
	}
	if l.isDown == g.chance(80) {
		return pick(g, binary(j, ">=", end), binary(j, ">=", end), binary(end, "<=", j), binary(j, ">", end), binary(j, ">", plus(end, -1)))
	}
	return pick(g, binary(j, "<", l.low), binary(j, "<", l.low), binary(j, "<", number(0)), binary(j, "<=", plus(l.low, -1)))
}
