package workload

import (
	"errors"
	"slices"

	"github.com/gpuelem/gpuelem/codegen"
	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/elemwise/npy"
	"github.com/gpuelem/gpuelem/internal/layout"
	"github.com/gpuelem/gpuelem/internal/operand"
)

// Set is the operands of a job, as arrays and scalars.
type Set struct {
	job      Job
	dev      *elemwise.Device // nil for placeholders
	operands map[string]operand.Operand
	roots    map[string]*elemwise.Array
}

// Load makes the operands on dev. The caller closes the result.
func (j Job) Load(dev *elemwise.Device) (_ *Set, err error) {
	s := &Set{job: j, dev: dev, roots: map[string]*elemwise.Array{}}
	if s.operands, err = j.operands.Resolve(s.open); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// Placeholders makes operands that have their layouts and no memory, so it needs
// no device, and the result needs no Close.
func (j Job) Placeholders() (_ *Set, err error) {
	s := &Set{job: j, roots: map[string]*elemwise.Array{}}
	if s.operands, err = j.operands.Describe(); err != nil {
		return nil, err
	}
	for _, o := range s.operands {
		s.roots[o.Root] = elemwise.Placeholder(o.DType, layout.MaxSize) // which holds any view
	}
	return s, nil
}

func (s *Set) open(root string, source operand.Source) (_ dtype.Type, _ layout.Layout, err error) {
	var a *elemwise.Array
	switch source := source.(type) {
	case operand.File:
		a, err = npy.Load(s.dev, string(source))
	case operand.Random:
		a, err = Random(s.dev, root, source.DType, source.Shape...)
	case operand.Data:
		a, err = elemwise.FromBytes(s.dev, source.DType, source.Bytes, elemwise.OrderC, source.Shape)
	}
	s.roots[root] = a
	return a.DType(), layout.Layout{Shape: a.Shape(), Strides: a.Strides()}, err
}

// Args returns all that the kernel is called with.
func (s *Set) Args() []any {
	return []any{elemwise.On(s.dev), s.job.call.With(s.operands, func(o operand.Operand) any {
		return s.roots[o.Root].AsStrided(o.Layout.Shape, o.Layout.Strides, o.Layout.Offset)
	})}
}

// Has reports whether there is an operand of that name. If there is one for an
// output, the Set owns that output.
func (s *Set) Has(name string) bool {
	_, ok := s.operands[name]
	return ok
}

// InputBytes returns the fewest bytes that a call must read. Views of one array
// count for no more than the array does.
func (s *Set) InputBytes() int {
	viewed := map[*elemwise.Array]int{}
	args := s.job.Kernel.Args()
	for name, o := range s.operands {
		if !o.IsScalar() && !slices.ContainsFunc(args, func(arg codegen.Arg) bool { return arg.Name == name && !arg.In }) {
			viewed[s.roots[o.Root]] += layout.Size(o.Layout.Shape)
		}
	}
	total := 0
	for root, elements := range viewed {
		total += min(elements, root.Size()) * root.DType().Size()
	}
	return total
}

// Close frees the arrays.
func (s *Set) Close() error {
	var errs []error
	for _, a := range s.roots {
		errs = append(errs, a.Close())
	}
	return errors.Join(errs...)
}
