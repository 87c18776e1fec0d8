package check

import (
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
	"github.com/gpuelem/gpuelem/dtype"
)

// In a gufunc, an array expression is that of one element, and no array is made for it. Its
// leaves are elements, which are spelt out once a loop has given them an index.

// element is a leaf.
type element struct {
	ir.Typed
	shape   shape
	repeats []bool // for each axis, whether it is broadcast
	at      func(index []ir.Affine) ir.Expr
	reads   []*storage // that can change
	faults  bool
}

// arrayOf returns the array whose elements at gives, from those of the sources. It adds
// statements to the current block.
func (c *checker) arrayOf(t valueType, s shape, at func([]ir.Affine) ir.Expr, sources ...ir.Expr) value {
	leaf := &element{Typed: typed(t.DType), shape: s, at: at, reads: reads(sources...)}
	leaf.faults = slices.ContainsFunc(sources, canFault)
	for _, size := range s {
		leaf.repeats = append(leaf.repeats, isAtMostOne(size))
	}
	if len(s) == 0 {
		s = nil
	}
	return value{valueType: t, expr: leaf, shape: s, extent: s.extent()}
}

func eachLeaf(x ir.Expr, visit func(*element)) {
	ir.InspectExpr(x, func(x ir.Expr) bool {
		if leaf, ok := x.(*element); ok {
			visit(leaf)
		}
		return true
	})
}

func hasLeaves(x ir.Expr) (found bool) {
	eachLeaf(x, func(*element) { found = true })
	return found
}

func reads(exprs ...ir.Expr) (all []*storage) {
	for _, x := range exprs {
		eachLeaf(x, func(leaf *element) {
			for _, s := range leaf.reads {
				if !slices.Contains(all, s) {
					all = append(all, s)
				}
			}
		})
	}
	return all
}

// snapshot returns x with copies of the variables that a later statement could change.
func (c *checker) snapshot(x ir.Expr) ir.Expr {
	if v, ok := x.(*ir.Var); ok && c.variables[*v] == v && c.uses.named(v.Name).written {
		return c.materialize(value{valueType: valueType{DType: v.DType}, expr: v}).expr
	}
	return ir.WithOperands(x, c.snapshot)
}

// lazy returns an array that can be used later, and more than once.
func (c *checker) lazy(v value) value {
	x := c.snapshot(v.expr)
	named := c.arrayOf(v.valueType, v.shape, nil, x)
	c.share(named, false, func(index []ir.Affine) ir.Expr { return c.at(x, index) })
	named.traits, named.at = v.traits, v.at
	return named
}

// maxExpanded is the most elements that a body may spell out.
const maxExpanded = 200_000

// at spells out an array expression's element.
func (c *checker) at(x ir.Expr, index []ir.Affine) ir.Expr {
	return (&expansion{checker: c, index: index}).expr(x)
}

type expansion struct {
	*checker
	index   []ir.Affine
	renamed map[*ir.Var]ir.Expr // since two elements may be live together
}

// isPlain reports whether x is the same for every element.
func (e *expansion) isPlain(x ir.Expr) bool {
	plain := true
	ir.InspectExpr(x, func(x ir.Expr) bool {
		switch x := x.(type) {
		case *element:
			plain = false
		case *ir.Var:
			plain = plain && e.renamed[x] == nil
		}
		return plain
	})
	return plain
}

func (e *expansion) expr(expr ir.Expr) ir.Expr {
	if e.isPlain(expr) {
		return expr
	}
	switch x := expr.(type) {
	case *element:
		return e.leaf(x)
	case *ir.Var:
		return e.renamed[x]
	case *ir.Let:
		if e.renamed == nil {
			e.renamed = map[*ir.Var]ir.Expr{}
		}
		for _, step := range x.Steps {
			e.renamed[step.Var] = e.intoTemporary(e.expr(step.X))
		}
		return e.expr(x.X)
	case *ir.Select:
		return e.choice(x.Cond, x.Then, x.Else)
	case *ir.Logic:
		rest := x.Args[1]
		if len(x.Args) > 2 {
			rest = &ir.Logic{Typed: x.Typed, And: x.And, Args: x.Args[1:]}
		}
		if x.And {
			return e.choice(x.Args[0], rest, constant(no, dtype.Bool))
		}
		return e.choice(x.Args[0], constant(yes, dtype.Bool), rest)
	}
	return ir.WithOperands(expr, e.expr)
}

func (e *expansion) leaf(x *element) ir.Expr {
	e.program.expanded++
	if e.program.expanded > e.expansionLimit() {
		panic(syntax.Problemf(e.statement,
			"spelling out the arrays up to here is past the limit of %d elements", maxExpanded).
			Hintf(notKeptHint))
	}
	index := make([]ir.Affine, len(x.repeats))
	var exists []ir.Expr
	for axis, repeats := range x.repeats {
		if size := x.shape[axis]; !repeats {
			index[axis] = e.index[len(e.index)-len(index)+axis]
		} else if !e.prover.Proves(size.Shift(-1)) {
			exists = append(exists, converted(integerExpr(size), dtype.Bool))
		}
	}
	if exists == nil {
		return x.at(index)
	}
	// Without its index, nothing else keeps an element of an empty axis from being read.
	first := &element{Typed: x.Typed, at: func([]ir.Affine) ir.Expr { return x.at(index) }}
	return e.choice(allOf(exists), first, &ir.Const{Typed: x.Typed})
}

// choice becomes a statement if a side needs one.
func (e *expansion) choice(cond, then, otherwise ir.Expr) ir.Expr {
	picked := e.expr(cond)
	side := func(x *ir.Expr, guard ir.Expr) *ir.Block {
		s := &scope{isBranch: true, isBarrier: !hasLeaves(cond)}
		if picked == cond {
			s.guard = guard
		}
		return e.open(s, func() { *x = e.expr(*x) })
	}
	stmt := &ir.If{Cond: picked, Then: side(&then, picked), Else: side(&otherwise, ir.Not(picked))}
	return e.selected(stmt, then, otherwise)
}

// selected returns one of two values, which the two sides of a statement compute. It adds that unless it is empty.
func (c *checker) selected(stmt *ir.If, then, otherwise ir.Expr) ir.Expr {
	t := typed(then.Type())
	if len(stmt.Then.Stmts)+len(stmt.Else.Stmts) == 0 {
		return &ir.Select{Typed: t, Cond: stmt.Cond, Then: then, Else: otherwise}
	}
	result := &ir.Var{Typed: t, Name: "t"}
	stmt.Then.Add(&ir.Assign{Var: result, X: then})
	stmt.Else.Add(&ir.Assign{Var: result, X: otherwise})
	c.block.Add(stmt)
	return result
}

// intoTemporary computes x now.
func (c *checker) intoTemporary(x ir.Expr) ir.Expr {
	switch x.(type) {
	case *ir.Const, *ir.Integer:
		return x
	}
	t := &ir.Var{Typed: typed(x.Type()), Name: "t"}
	c.block.Add(&ir.Assign{Var: t, X: x})
	return t
}
