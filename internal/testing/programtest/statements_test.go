package programtest_test

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gpuelem/gpuelem/codegen"
)

// add appends a line to the code, if the program is then still accepted.
func (g *generator) add(line string) bool {
	p := g.program
	if p.Body = g.code + line + "\n" + g.closing; !g.try(p) {
		return false
	}
	g.code += line + "\n"
	return true
}

// persist makes attempts until one succeeds, up to a limit.
func persist(limit int, attempt func() bool) {
	for range limit {
		if attempt() {
			return
		}
	}
}

func (g *generator) block(depth, statements int) {
	for range statements {
		statement := pick(g, g.define, g.define, g.assign, g.assign, g.assign, g.store, g.store, g.assignPair, g.defineInBranches, g.leave)
		if depth < 3 && g.oneIn(3+depth) {
			statement = pick(g, func() bool { return g.branch(depth) }, func() bool { return g.loop(depth) })
		}
		persist(3, statement)
	}
}

// declare tries a line that gives a new local a value, with NEW in the place of its name.
func (g *generator) declare(s shape, line string) bool {
	v := variable{name: g.name(), shape: s, writable: true}
	if !g.add(strings.ReplaceAll(line, "NEW", v.name)) {
		return false
	}
	g.variables = append(g.variables, v)
	return true
}

func (g *generator) define() bool {
	s := g.shape()
	if g.family == gufunc && len(s) > 0 && g.oneIn(3) {
		s[0] = pick(g, "2", "3", s[0]+"-1")
	}
	return g.declare(s, "NEW "+g.word("= :=")+" "+g.expr(s, g.IntN(4)))
}

func (g *generator) defineInBranches() bool {
	s := g.shape()
	return g.declare(s, fmt.Sprintf("if %s { NEW = %s } else { NEW = %s }", g.expr(nil, 1), g.expr(s, 1), g.expr(g.within(s), 1)))
}

// use gives a new local the result of a function.
func (g *generator) use(f codegen.Function) {
	persist(100, func() bool {
		s := g.shape()
		if slices.ContainsFunc(reductions, func(r codegen.Function) bool { return r.Doc == f.Doc }) {
			return g.declare(s, "NEW = "+g.reduction(f, s, 0))
		}
		return g.declare(s, "NEW"+strings.Repeat(", _", len(f.Outputs)-1)+" = "+g.call(f, s, 0))
	})
}

func (g *generator) target() variable {
	v, _ := g.variable(func(v variable) bool { return v.writable })
	return v
}

func (g *generator) assignment() string {
	return g.word("= = = = = = += += += -= *= /= //= %= **= &= |= ^= <<= >>=")
}

func (g *generator) assign() bool {
	v := g.target()
	if g.oneIn(12) {
		return g.add(v.name + g.word("++ --"))
	}
	return g.add(fmt.Sprint(v.name, " ", g.assignment(), " ", g.expr(g.within(v.shape), g.IntN(4))))
}

// store assigns to a part of an array.
func (g *generator) store() bool {
	v, found := g.variable(func(v variable) bool { return v.writable && len(v.shape) > 0 })
	if !found || g.family != gufunc {
		return g.assign()
	}
	var part shape
	var index []string
	for _, size := range v.shape[:1+g.IntN(len(v.shape))] {
		switch g.IntN(6) {
		case 0:
			part, index = append(part, size), append(index, g.word(": ::-1"))
		case 1:
			part, index = append(part, size+"-1"), append(index, g.word("1: :-1"))
		default:
			index = append(index, g.integer())
		}
	}
	part = append(part, v.shape[len(index):]...)
	return g.add(fmt.Sprintf("%s[%s] %s %s", v.name, strings.Join(index, ", "), g.assignment(), g.expr(g.within(part), g.IntN(3))))
}

func (g *generator) assignPair() bool {
	a, b := g.target(), g.target()
	pairs := slices.DeleteFunc(slices.Clone(functions), func(f codegen.Function) bool { return len(f.Outputs) != 2 })
	values := pick(g, b.name+", "+a.name, g.expr(a.shape, 1)+", "+g.expr(b.shape, 1), g.call(pick(g, pairs...), a.shape, 1))
	return g.add(a.name + ", " + pick(g, b.name, b.name, "_") + " = " + values)
}

func (g *generator) leave() bool {
	if g.loops == 0 || g.oneIn(4) {
		return g.add("assert " + g.expr(nil, 2))
	}
	return g.add(fmt.Sprintf("if %s { %s }", g.expr(nil, 1), g.word("break continue")))
}

// nest tries a block's first line and its end, and then fills it.
func (g *generator) nest(first, end string, fill func()) bool {
	closing, variables := g.closing, len(g.variables)
	defer func() { g.closing, g.variables = closing, g.variables[:variables] }()
	if g.closing = end + "\n" + closing; !g.add(first) {
		return false
	}
	fill()
	g.code += end + "\n"
	return true
}

func (g *generator) branch(depth int) bool {
	return g.nest("if "+g.expr(nil, 2)+" {", "}", func() {
		variables := len(g.variables)
		g.block(depth+1, 1+g.IntN(2))
		for _, other := range []string{"} else if " + g.expr(nil, 0) + " {", "} else {"} {
			if g.variables = g.variables[:variables]; g.oneIn(2) && g.add(other) {
				g.block(depth+1, 1)
			}
		}
		if g.loops > 0 && g.oneIn(3) {
			g.add(g.word("break continue"))
		}
	})
}

func (g *generator) loop(depth int) bool {
	i, n := g.name(), pick(g, g.size(), g.size(), g.integer())
	first, end := pick(g,
		"%[1]s := range %[2]s", "%[1]s := range %[2]s", "%[1]s := 1; %[1]s < %[2]s; %[1]s++",
		"%[1]s := %[2]s - 1; %[1]s >= 0; %[1]s--", "%[1]s := 0; %[1]s <= %[2]s; %[1]s += 2"), "}"
	first = fmt.Sprintf(first, i, n)
	switch g.IntN(10) {
	case 0:
		first, i = g.expr(nil, 1), ""
	case 1:
		first, i, end = "", "", "if "+g.expr(nil, 1)+" { break } }"
	}
	return g.nest("for "+first+" {", end, func() {
		if i != "" {
			g.variables = append(g.variables, variable{name: i, integer: true})
		}
		g.loops++
		g.block(depth+1, 1+g.IntN(3))
		g.loops--
	})
}

// keepLocalsAlive makes an output depend on each local, since no code is made for an array that nothing needs.
func (g *generator) keepLocalsAlive() {
	out := g.variables[slices.IndexFunc(g.variables, func(v variable) bool { return v.writable })]
	for _, v := range g.variables {
		if v.writable && !strings.Contains(g.Args, v.name) {
			truth := v.name
			if len(v.shape) > 0 && !slices.Equal(v.shape, out.shape) {
				truth = "any(" + v.name + ")"
			}
			g.add(fmt.Sprintf("%s *= bool(%s)", out.name, truth))
		}
	}
}
