package check

import (
	"fmt"
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
)

// knownBound is a bound of a slice that every path to here has computed.
type knownBound struct {
	key   string
	value ir.Affine
}

const maxKnownBounds = 16

// sliceBound gives the same symbol for the same number, so that the prover sees that y[k:] = y[k:] + 1 reads
// what it writes.
func (c *checker) sliceBound(e syntax.Expr) ir.Affine {
	key := c.textOf(e)
	syntax.Visitor{Read: func(name *syntax.Name, _ *syntax.Assign) {
		key += fmt.Sprint(" ", c.env.versions[name.Text])
		// A later statement, or a later iteration of a loop, may find other elements.
		if reads(c.env.bindings[name.Text].expr) != nil {
			key += fmt.Sprint(" at ", c.statement.Start, " after ", c.stores)
		}
	}}.WalkExpr(e)
	v := c.expr(e)
	if i := slices.IndexFunc(c.bounds, func(b knownBound) bool { return b.key == key }); i >= 0 {
		return c.bounds[i].value
	}
	bound := c.clamped(v, "a slice's bound")
	if _, isAffine := v.affine(); !isAffine && len(c.guards) == 0 {
		c.bounds = append(slices.Clip(c.bounds[max(0, len(c.bounds)+1-maxKnownBounds):]), knownBound{key, bound})
	}
	return bound
}
