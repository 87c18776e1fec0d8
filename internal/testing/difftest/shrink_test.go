package difftest_test

import (
	"errors"
	"slices"

	"github.com/gpuelem/gpuelem/elemwise"
)

// shrink makes a failure smaller for as long as it stays one of its kind.
func shrink(on elemwise.Place, f failure) failure {
	try := func(p program, c call) bool {
		want, err := expect(p, c)
		if err != nil {
			return false
		}
		kernel, err := elemwise.NewKernel(p.signature(), p.text())
		if err != nil {
			return false
		}
		found, ok := errors.AsType[*disagreement](trial{p, c, kernel}.check(on, want))
		if ok = ok && found.kind == f.kind; ok {
			f = failure{p, c, found}
		}
		return ok
	}
	shrinkCall := func() {
		for slices.ContainsFunc(smallerCalls(f.call), func(c call) bool { return try(f.program, c) }) {
			continue
		}
	}
	shrinkCall()
	for shrunk := true; shrunk; {
		shrunk = false
		// Each try compiles a kernel, so the search goes on from its place after a success.
		for i, smaller := 0, smallerPrograms(f.program); i < len(smaller); {
			if try(smaller[i], f.call) {
				shrunk, smaller = true, smallerPrograms(f.program)
			} else {
				i++
			}
		}
	}
	shrinkCall()
	return f
}

func smallerCalls(c call) (list []call) {
	change := func(apply func(c *call)) {
		smaller := c
		if apply(&smaller); smaller != c {
			list = append(list, smaller)
		}
	}
	change(func(c *call) { c.generic = false })
	for _, most := range []int{1, distinctCores, 9, 17} {
		change(func(c *call) { c.cores = min(c.cores, most) })
		change(func(c *call) { c.m = min(c.m, most) })
		change(func(c *call) { c.n = min(c.n, most) })
	}
	return list
}

// smallerPrograms returns those that are one step simpler, with the longest steps first. Some are not valid.
func smallerPrograms(p program) (list []program) {
	for _, simplify := range []func(*stmt) [][]*stmt{withoutParts, withSimplerExprs} {
		for _, body := range rewrites(p.body, simplify) {
			list = append(list, program{p.args, body})
		}
	}
	for i, arg := range p.args {
		if i > 0 && i < len(p.args)-1 { // the first gives the sizes, and the last any fault
			list = append(list, program{replaced(p.args, i), p.body})
		}
		if arg.in && arg.out {
			arg.out = false
			list = append(list, program{replaced(p.args, i, arg), p.body})
		}
	}
	return list
}

// replaced returns a copy of a list with other items in the place of one.
func replaced[T any](list []T, i int, items ...T) []T {
	return slices.Concat(list[:i], items, list[i+1:])
}

// rewrites returns a block for each way that simplify has to replace one statement in it, at any depth.
func rewrites(block []*stmt, simplify func(*stmt) [][]*stmt) (list [][]*stmt) {
	for i, s := range slices.Backward(block) {
		for _, simpler := range simplify(s) {
			list = append(list, replaced(block, i, simpler...))
		}
		for _, body := range rewrites(s.body, simplify) {
			changed := *s
			changed.body = body
			list = append(list, replaced(block, i, &changed))
		}
		for _, otherwise := range rewrites(s.otherwise, simplify) {
			changed := *s
			changed.otherwise = otherwise
			list = append(list, replaced(block, i, &changed))
		}
	}
	return list
}

func withoutParts(s *stmt) [][]*stmt {
	list := [][]*stmt{nil}
	for _, block := range [][]*stmt{s.body, s.otherwise} {
		if len(block) > 0 {
			list = append(list, block)
		}
	}
	if s.kind == assignStmt && len(s.targets) > 1 {
		for i, target := range s.targets {
			list = append(list, []*stmt{assign(target, s.op, s.values[i])})
		}
	}
	return list
}

func withSimplerExprs(s *stmt) (list [][]*stmt) {
	for _, cond := range simplerExprs(s.cond) {
		changed := *s
		changed.cond = cond
		list = append(list, []*stmt{&changed})
	}
	for i, v := range s.values {
		for _, simpler := range simplerExprs(v) {
			changed := *s
			changed.values = replaced(s.values, i, simpler)
			list = append(list, []*stmt{&changed})
		}
	}
	return list
}

// simplerExprs returns expressions that have the type and the shape of e.
func simplerExprs(e *expr) (list []*expr) {
	if e == nil {
		return nil
	}
	for _, arg := range e.args {
		if arg != nil && arg.typ == e.typ && slices.Equal(arg.dims, e.dims) {
			list = append(list, arg)
		}
	}
	if e.dims == nil && e.typ != boolean && e.kind != sliceExpr && e.names() != nil {
		list = append(list, convert(e.typ, number(1)))
	}
	for i, arg := range e.args {
		for _, simpler := range simplerExprs(arg) {
			changed := *e
			changed.args = replaced(e.args, i, simpler)
			list = append(list, &changed)
		}
	}
	return list
}
