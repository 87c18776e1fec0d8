package shapes

import (
	"cmp"
	"fmt"
	"math/bits"
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/check"
	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/kind"
	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
	"github.com/gpuelem/gpuelem/internal/layout"
)

// solver finds the values of a gufunc's Dims that no axis and no option gives as they are. Those
// come from the arithmetic in its signature, from its body, and from its scalar operands.
type solver struct {
	body     *kind.Checked
	values   []int64
	known    ir.DimSet
	operands []int64 // the bits of each
}

// NewDims returns the rule for a gufunc that has a body.
func NewDims(body *kind.Checked) Dims {
	return Dims{Cores: Cores{Base: Base{Kernel: body.Kernel}}, solver: solver{body: body}}
}

// Sizes follows Resolve. It returns the value of each of the body's Dims, as [ir.Affine.Value] takes
// them, or an error if they are not what the body needs. They last until the next Resolve.
func (d *Dims) Sizes() ([]int64, error) {
	if layout.Size(d.Shape) == 0 {
		return d.values, nil
	}
	return d.values, d.failure()
}

func (s *solver) failure() error {
	if problem := s.body.Body.Failure(s.values, s.operands); problem != nil {
		return s.body.Locate(*problem, kind.ErrShape)
	}
	return nil
}

func (s *solver) set(dim int, value int64) {
	s.values[dim] = value
	s.known = s.known.With(dim)
}

func (s *solver) knows(dims ir.DimSet) bool { return dims&^s.known == 0 }

// shapeOf returns that of an argument's core.
func (s *solver) shapeOf(arg int) []ir.Affine { return s.body.Body.Gufunc.Arrays[arg].Shape }

// solve fills in the sizes that Core lacks, and holds all of them to the signature and the body.
func (d *Dims) solve() error {
	d.values = append(d.values[:0], make([]int64, len(d.body.Body.Gufunc.Dims))...)
	d.known, d.operands = 0, d.operands[:0]
	for i := range d.Call.Operands {
		d.operands = append(d.operands, int64(d.Call.Operands[i].Bits[0]))
	}
	for dim, size := range d.Core {
		if size > ir.MaxSize {
			return Errorf("core dimension %s is %d, and must be from 0 to 2**46", d.Kernel.Dims[dim], size)
		}
		if size != unsized {
			d.set(dim, int64(size))
		}
	}
	for before := ^d.known; d.known != before; {
		before = d.known
		d.compute()
		if err := d.eachComputedAxis(d.solveAxis); err != nil {
			return err
		}
		if d.known == before {
			d.takeDefault()
		}
	}
	for dim := range d.Core {
		if !d.known.Has(dim) {
			return d.errUnsized(dim)
		}
	}
	return d.verify()
}

// compute finds those that follow from what is known.
func (d *Dims) compute() {
	for i, f := range d.body.Body.Formulas {
		if dim := len(d.Core) + i; !d.known.Has(dim) && d.knows(f.Dims()) {
			d.set(dim, f.Size(d.values, d.operands))
		}
	}
	for _, found := range d.body.Body.Inferred {
		switch {
		case found.IsDefault:
		case d.known.Has(found.Dim):
			d.solveFor(found.Size, d.values[found.Dim])
		case d.knows(found.Size.Dims()):
			d.set(found.Dim, found.Size.Value(d.values))
		}
	}
}

func (s *solver) takeDefault() {
	for _, found := range s.body.Body.Inferred {
		if !s.known.Has(found.Dim) && s.knows(found.Size.Dims()) {
			s.set(found.Dim, found.Size.Value(s.values))
			return
		}
	}
}

// solveFor finds the one dimension in a size that is not known, if the size's value decides it. If
// no value of that dimension would do, it returns the dimension, and otherwise -1.
func (d *Dims) solveFor(size ir.Affine, value int64) (impossible int) {
	unknown := uint64(size.Dims() &^ d.known)
	dim := bits.TrailingZeros64(unknown)
	if bits.OnesCount64(unknown) != 1 || dim >= len(d.Core) || !size.IsLinearIn(dim) {
		return -1
	}
	d.values[dim] = 0
	base := size.Value(d.values)
	d.values[dim] = 1
	slope := size.Value(d.values) - base
	if slope == 0 {
		return -1
	}
	solution := (value - base) / slope
	if solution < 0 || solution > ir.MaxSize || (value-base)%slope != 0 {
		return dim
	}
	d.set(dim, solution)
	return -1
}

// eachComputedAxis shows visit those of the given arrays that have arithmetic for a size, until it fails.
func (d *Dims) eachComputedAxis(visit func(arg, place int, length int64) error) error {
	for i := range d.Kernel.Args {
		o := &d.Call.Operands[i]
		for place, isComputed := range d.Kernel.Args[i].Computed {
			if !isComputed || !o.IsArray() {
				continue
			}
			length := o.Layout.Shape[d.axisOf(i, len(o.Layout.Shape), place)]
			if err := visit(i, place, int64(length)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (d *Dims) solveAxis(arg, place int, length int64) error {
	if dim := d.solveFor(d.shapeOf(arg)[place], length); dim >= 0 {
		return Errorf("%s is declared %s, and no size of %s makes %s equal %d",
			d.Call.Describe(arg), d.declared(arg), d.Kernel.Dims[dim], d.Call.Args[arg].Dims[place], length)
	}
	return nil
}

// errUnsized is the error for a dimension that is left unknown. It names one that the body does not compute.
func (d *Dims) errUnsized(dim int) error {
	for other := range slices.Backward(d.Core) {
		isInferred := func(found check.Inferred) bool { return found.Dim == other }
		if !d.known.Has(other) && !slices.ContainsFunc(d.body.Body.Inferred, isInferred) {
			dim = other
		}
	}
	name := d.Kernel.Dims[dim]
	if err := d.eachComputedAxis(func(arg, place int, _ int64) error {
		if !d.shapeOf(arg)[place].Dims().Has(dim) {
			return nil
		}
		return Errorf("%s is declared %s, which does not decide core dimension %s: "+
			"give it with Dim(%[3]q, size) or --dim", d.Call.Describe(arg), d.declared(arg), name)
	}); err != nil {
		return err
	}
	return errNoSize(name)
}

// verify follows the search, and completes Core.
func (d *Dims) verify() error {
	for i := range d.body.Body.Inferred {
		if err := d.verifyInferred(&d.body.Body.Inferred[i]); err != nil {
			return err
		}
	}
	if problem := check.Unmet(d.body.Body.Declared, d.values); problem != nil {
		return Errorf("%s", problem.Message)
	}
	for i := range d.Kernel.Args {
		for place, isComputed := range d.Kernel.Args[i].Computed {
			if isComputed && d.isTooLarge(d.shapeOf(i)[place]) {
				return Errorf("%q is declared %s, and %s is past the limit of 2**46",
					d.Call.Args[i].Name, d.declared(i), d.Call.Args[i].Dims[place])
			}
		}
	}
	for dim := range d.Core {
		d.Core[dim] = int(d.values[dim])
	}
	return d.eachComputedAxis(func(arg, place int, length int64) error {
		if size := d.shapeOf(arg)[place].Value(d.values); size != length {
			return Errorf("%s is declared %s, but %s is %d",
				d.Call.Describe(arg), d.declared(arg), d.Call.Args[arg].Dims[place], size)
		}
		return nil
	})
}

func (s *solver) isTooLarge(size ir.Affine) bool {
	return size.Overflows(s.values) || size.Value(s.values) > ir.MaxSize
}

// verifyInferred holds a dimension to the size that the body gives it.
func (d *Dims) verifyInferred(found *check.Inferred) error {
	name, size := d.Kernel.Dims[found.Dim], found.Size.Value(d.values)
	problem := syntax.Problem{Span: found.At}
	switch given := d.values[found.Dim]; {
	case found.IsDefault && size != given:
		return nil
	case size < 0 || d.isTooLarge(found.Size):
		problem.Message = fmt.Sprintf("this gives core dimension %s a size that is not from 0 to 2**46", name)
	case size == given:
		return nil
	default:
		problem.Message = fmt.Sprintf("this gives core dimension %s the size %d, but %s", name, size, d.source(found.Dim))
	}
	// The size means nothing if the body's own needs are not met.
	return cmp.Or(d.failure(), d.body.Locate(problem, kind.ErrShape))
}

// source says what gave a dimension its size.
func (d *Dims) source(dim int) string {
	if arg := d.sizedBy(d.Kernel.Dims[dim]); arg >= 0 {
		return fmt.Sprintf("it is %d in %s", d.values[dim], d.Call.Describe(arg))
	}
	return fmt.Sprintf("it is given as %d", d.values[dim])
}
