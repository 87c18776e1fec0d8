package check

import (
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/formula"
	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
)

// Sizing is what the host needs, besides the shapes of a gufunc's arrays, to find the values of its Dims.
type Sizing struct {
	// Inferred has the named dimensions whose sizes the body gives.
	Inferred []Inferred
	// Formulas has one for each of the Dims after the named ones.
	Formulas []*formula.Formula
	// Declared are what the signature's sizes ask. Unlike the body's needs, they hold of a call with no cores too.
	Declared []Need

	checked   []checkedFormula
	equations []equation
}

// Inferred is the size of a dimension that only outputs have.
type Inferred struct {
	Dim  int
	Size ir.Affine // which the program has in the place of the dimension
	At   syntax.Span
	// IsDefault says that a call may give another size. The program then has the dimension itself.
	IsDefault bool
}

// checkedFormula must not fail, unless a loop around it has no iterations.
type checkedFormula struct {
	*formula.Formula
	trips []ir.Affine
}

// Failure returns what is wrong with the values of the Dims, or with the operands' bits that they come from, or nil.
func (p *Program) Failure(dims, operands []int64) *syntax.Problem {
	for _, f := range p.checked {
		if problem := f.Problem(dims, operands); problem != nil && areReached(f.trips, dims) {
			return problem
		}
	}
	return p.Unmet(dims)
}

// SizesFrom reports whether some size, bound or count comes from the value of a scalar operand.
func (p *Program) SizesFrom(arg int) bool {
	return slices.ContainsFunc(p.Formulas, func(f *formula.Formula) bool { return f.Reads(arg) })
}

// sizes is what the lowerings of a gufunc for one set of operands have in common. They share their
// symbols, so that a size which one finds means the same to the next.
type sizes struct {
	symbols  []*ir.Symbol // the program's Dims
	formulas []*formula.Formula
	inferred []Inferred
	latest   *checker
}

// declareDims binds the names of a gufunc's dimensions.
func (c *checker) declareDims(s *sizes) {
	if s.latest == nil {
		for _, name := range c.Dims {
			symbol := c.prover.Symbol(ir.Dimension, name, zero, zero)
			symbol.Uniform = true
			s.symbols = append(s.symbols, symbol)
		}
		c.prover.Reserve(ir.MaxDims - len(c.Dims))
	} else {
		c.prover = s.latest.prover
		c.prover.Facts = nil
	}
	c.sizes, s.latest = s, c
	c.program.Gufunc = &ir.Gufunc{Dims: s.symbols, Arrays: make([]*ir.Array, len(c.Args))}
	for dim, name := range c.Dims {
		c.env.set(name, binding{value: integer(s.of(dim), syntax.Span{})})
	}
}

// of returns what stands for one of the Dims.
func (s *sizes) of(dim int) ir.Affine {
	for _, found := range s.inferred {
		if found.Dim == dim && !found.IsDefault {
			return found.Size
		}
	}
	return s.symbols[dim].Affine()
}

// lower lowers a body again for as long as that finds more sizes. A mistake may be gone once they are known.
func (k *Kernel) lower(
	operands []Operand, options Options, typeVars map[string]valueType, forced forced,
) (*Program, error) {
	for s := new(sizes); ; {
		p, err := k.lowerWith(s, operands, options, typeVars, forced)
		if k.Gufunc && s.infer() {
			continue
		}
		if wasNotKept(err) && options.Storage != Lazy && !options.checksPathSizes {
			options.checksPathSizes = true
			continue
		}
		if k.Gufunc && err == nil {
			s.addDefaults()
			p.Inferred, p.Formulas = s.inferred, s.formulas
		}
		return p, err
	}
}
