package workload

import (
	"errors"
	"maps"
	"slices"

	"github.com/gpuelem/gpuelem/codegen"
	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/elemwise/npy"
	"github.com/gpuelem/gpuelem/internal/kernelfile"
	"github.com/gpuelem/gpuelem/internal/layout"
	"github.com/gpuelem/gpuelem/internal/operand"
)

// Set is the operands of a job, as arrays and scalars.
type Set struct {
	job      Job
	dev      *elemwise.Device // nil for placeholders
	random   randomMaker
	operands map[string]operand.Operand
	roots    map[string]*elemwise.Array
}

// Load makes the operands on dev. The caller closes the result.
func (j Job) Load(dev *elemwise.Device) (*Set, error) {
	return j.load(dev, func(seed string, r operand.Random) (*elemwise.Array, error) { return generate(dev, seed, r) })
}

// LoadEmpty is Load that leaves the elements of random operands unset.
func (j Job) LoadEmpty(dev *elemwise.Device) (*Set, error) {
	return j.load(dev, func(_ string, r operand.Random) (*elemwise.Array, error) {
		return elemwise.Empty(dev, r.DType, r.Shape...)
	})
}

// LoadTiled is Load with random operands that come from tiles, on their device, unless they have a pattern.
func (j Job) LoadTiled(tiles *Tiles) (*Set, error) {
	return j.load(tiles.dev, func(seed string, r operand.Random) (*elemwise.Array, error) {
		if r.Pattern != (operand.Pattern{}) {
			return generate(tiles.dev, seed, r)
		}
		return tiles.Random(seed, r.DType, r.Shape...)
	})
}

// randomMaker makes the array of a random operand.
type randomMaker func(seed string, r operand.Random) (*elemwise.Array, error)

func (j Job) load(dev *elemwise.Device, random randomMaker) (_ *Set, err error) {
	s := &Set{job: j, dev: dev, random: random, roots: map[string]*elemwise.Array{}}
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
		a, err = s.random(root, source)
	case operand.Data:
		a, err = elemwise.FromBytes(s.dev, source.DType, source.Bytes, elemwise.OrderC, source.Shape...)
	}
	s.roots[root] = a
	return a.DType(), layout.Layout{Shape: a.Shape(), Strides: a.Strides()}, err
}

// Args returns all that the kernel is called with.
func (s *Set) Args() []any {
	call := kernelfile.NewCall(s.job.options, s.operands, func(o operand.Operand) any { return s.view(o) })
	return []any{elemwise.On(s.dev), call}
}

func (s *Set) view(o operand.Operand) *elemwise.Array {
	return s.roots[o.Root].AsStrided(o.Layout.Shape, o.Layout.Strides, o.Layout.Offset)
}

// Arrays returns the whole arrays that the operands are views of.
func (s *Set) Arrays() []*elemwise.Array { return slices.Collect(maps.Values(s.roots)) }

// Masked reports whether the call has a mask.
func (s *Set) Masked() bool {
	_, masked := s.operands[codegen.MaskName]
	return masked
}

// Output is an output that has an operand, and so belongs to the Set.
type Output struct {
	View, Whole *elemwise.Array
	Read        bool // an input is a view of Whole too
}

// Output returns the kernel's output of that name, unless each call allocates it.
func (s *Set) Output(name string) (_ Output, given bool) {
	o, given := s.output(name)
	if !given {
		return Output{}, false
	}
	read := slices.ContainsFunc(s.inputs(), func(in operand.Operand) bool { return in.Root == o.Root })
	return Output{s.view(o), s.roots[o.Root], read}, true
}

func (s *Set) output(name string) (_ operand.Operand, given bool) {
	o, given := s.operands[name]
	if !given && s.job.options.Indices > 0 { // at updates the first input
		args := s.job.Kernel.Args()
		if i := slices.IndexFunc(args, func(arg codegen.Arg) bool { return arg.In }); i >= 0 {
			o, given = s.operands[args[i].Name]
		}
	}
	return o, given && !o.IsScalar()
}

// inputs includes any mask and indices.
func (s *Set) inputs() (inputs []operand.Operand) {
	args := s.job.Kernel.Args()
	for name, o := range s.operands {
		if !slices.ContainsFunc(args, func(arg codegen.Arg) bool { return arg.Name == name && !arg.In }) {
			inputs = append(inputs, o)
		}
	}
	return inputs
}

// Close frees the arrays.
func (s *Set) Close() error {
	var errs []error
	for _, a := range s.roots {
		errs = append(errs, a.Close())
	}
	return errors.Join(errs...)
}
