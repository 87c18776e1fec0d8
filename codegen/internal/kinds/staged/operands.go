package staged

import (
	"math"
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/intmath"
	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/kind"
	"github.com/gpuelem/gpuelem/codegen/internal/stages"
	"github.com/gpuelem/gpuelem/codegen/internal/stages/graph"
	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/internal/layout"
)

// use is one run of a stage. It turns the stage's operands into those of a kind.
type use struct {
	*stages.Stage
	r              *runner
	reads, results map[*graph.Array]*location

	// cores is the shape of the loop over them, with 1 for an axis along which all that the stage reads is the same.
	cores   []int
	extents []int // of its own loops
}

func (r *runner) newUse(stage *stages.Stage) (_ *use, err error) {
	u := &use{Stage: stage, r: r, reads: map[*graph.Array]*location{}, results: map[*graph.Array]*location{}}
	u.cores = slices.Repeat([]int{1}, len(r.cores()))
	for _, a := range stage.Reads() {
		if u.reads[a], err = r.locate(a); err != nil {
			return nil, err
		}
		u.cover(u.reads[a])
	}
	for _, extent := range slices.Concat(stage.Across, stage.Along) {
		u.extents = append(u.extents, int(max(extent.Value(r.values), 0)))
	}
	// A result that goes to an output has to be made for every core.
	if slices.ContainsFunc(stage.Results, func(result stages.Result) bool { return r.hasDestination(result.Array) }) {
		copy(u.cores, r.cores())
	}
	return u, nil
}

func (r *runner) hasDestination(a *graph.Array) bool {
	_, hasOne := r.Destinations[a]
	return hasOne
}

// cover has the loop over cores take those along which an array differs.
func (u *use) cover(l *location) {
	for axis, stride := range l.Layout.Strides {
		if stride != 0 {
			u.cores[axis] = l.Layout.Shape[axis]
		}
	}
}

// at returns the last of the stage's places in the text.
func (u *use) at() syntax.Span {
	if len(u.Places) == 0 {
		return syntax.Span{}
	}
	return u.Places[len(u.Places)-1]
}

// stridesOf returns a view's along the loop over cores and then along the stage's own, and its offset.
func (u *use) stridesOf(view *stages.Operand, l *location) (strides []int, offset int) {
	strides, offset = append(slices.Clone(l.Layout.Strides), make([]int, len(u.extents))...), l.Layout.Offset
	for axis, steps := range view.Steps {
		stride := l.Along.Strides[axis]
		offset += int(view.Start[axis].Value(u.r.values)) * stride
		for loop, step := range steps {
			strides[len(u.cores)+loop] += int(step.Value(u.r.values)) * stride
		}
	}
	return strides, offset
}

// orderFor returns strides whose order a new array's axes should have, so that the stage
// goes through it as it does through the largest array that it reads. It may return nil.
func (u *use) orderFor(a *graph.Array) *layout.Layout {
	var lead []int
	var own *stages.Operand
	maxBytes := 0
	for i := range u.Operands {
		switch o := &u.Operands[i]; {
		case o.Role != stages.View:
		case o.IsNew && o.Array == a:
			own = o
		case !o.IsNew && u.reads[o.Array].Distinct()*o.Array.Memory.Size() > maxBytes:
			maxBytes = u.reads[o.Array].Distinct() * o.Array.Memory.Size()
			lead, _ = u.stridesOf(o, u.reads[o.Array])
		}
	}
	if own == nil || own.Merged != nil || lead == nil || a.Updates != nil || u.Guide != nil || u.Kind == stages.Order {
		return nil
	}
	order := &layout.Layout{Strides: lead[:len(u.cores):len(u.cores)]}
	for _, steps := range own.Steps {
		stride := 0
		for loop, step := range steps {
			if !step.Is(0) {
				stride = lead[len(u.cores)+loop]
			}
		}
		order.Strides = append(order.Strides, stride)
	}
	return order
}

func (u *use) locationOf(o *stages.Operand) *location {
	if o.IsNew {
		return u.results[o.Array]
	}
	return u.reads[o.Array]
}

// axesNest reports whether the axes that the views of the results merge, or those of the reads, lie as in C order.
func (u *use) axesNest(ofResults bool) bool {
	return !slices.ContainsFunc(u.Operands, func(o stages.Operand) bool {
		return o.IsNew == ofResults && slices.ContainsFunc(o.Merged, func(axis int) bool {
			along := u.locationOf(&o).Along
			return along.Strides[axis] != along.Strides[axis+1]*along.Shape[axis+1]
		})
	})
}

// fetchesFitNarrow reports whether 32 bits hold the offsets of all that the stage fetches.
func (u *use) fetchesFitNarrow() bool {
	return !slices.ContainsFunc(u.Operands, func(o stages.Operand) bool {
		if o.Role != stages.Address {
			return false
		}
		span := 0
		for _, l := range []layout.Layout{u.reads[o.Array].Layout, u.reads[o.Array].Along} {
			for axis, size := range l.Shape {
				span += size * intmath.Abs(l.Strides[axis])
			}
		}
		return span > math.MaxInt32
	})
}

// forKind returns the stage as its kind takes it.
func (u *use) forKind(form *stages.Form) *kind.Stage {
	across := len(u.Across)
	s := &kind.Stage{
		Shape: slices.Concat(u.cores, u.extents[:across]), Core: u.extents[across:], Dims: u.r.dims,
		Divisible: u.IsDivisible && !u.r.call.Generic, FirstRank: int(u.FirstRank.Value(u.r.values)),
	}
	for i := range form.Operands {
		o := &form.Operands[i]
		l, memory := u.locationOf(o), kind.ScratchMemory
		if l != nil {
			memory = u.r.buffers[l.buffer].memory
		}
		s.Operands, s.Memories = append(s.Operands, u.operand(s, o, l, form.Program.Args[i])), append(s.Memories, memory)
	}
	if u.Guide != nil {
		s.Guide = u.operand(s, u.Guide, u.reads[u.Guide.Array], ir.Arg{Array: len(u.Along) > 0})
	}
	return s
}

func (u *use) operand(s *kind.Stage, o *stages.Operand, l *location, arg ir.Arg) kind.Operand {
	integer := func(value int) kind.Operand {
		return kind.Operand{DType: dtype.Int64, Scalar: true, Bits: [2]uint64{uint64(value)}}
	}
	operand := integer(0)
	strides, offset := make([]int, len(u.cores)+len(u.extents)), 0
	switch o.Role {
	case stages.Size, stages.Constant:
		return integer(int(o.Value.Value(u.r.values)))
	case stages.Magic, stages.Shift:
		magic, shift := stages.Divisor(o.Value.Value(u.r.values))
		if o.Role == stages.Magic {
			return integer(magic)
		}
		return integer(shift)
	case stages.Stride:
		return integer(l.Along.Strides[o.Axis])
	case stages.Address:
		return integer(int(l.Base) + l.Layout.Offset*o.Array.Memory.Size())
	case stages.Core:
		operand = l.Operand
		operand.Layout.Shape = u.cores
		return operand
	case stages.CoreOffset:
		copy(strides, l.Layout.Strides)
	case stages.Coordinate:
		strides[len(u.cores)+o.Axis] = 1
	case stages.View:
		if !arg.Array && !o.IsNew && u.isOutside(o, l) {
			return kind.Operand{DType: l.DType, Scalar: true}
		}
		operand = l.Operand
		strides, offset = u.stridesOf(o, l)
	}
	across := len(s.Shape)
	operand.Layout = layout.Layout{Shape: s.Shape, Strides: strides[:across], Offset: offset}
	operand.Along = layout.Layout{}
	if arg.Array {
		operand.Along = layout.Layout{Shape: s.Core, Strides: strides[across:]}
	}
	return operand
}

// isOutside reports whether a view starts outside its array.
// That can be only where the rows have no elements to use it.
func (u *use) isOutside(view *stages.Operand, l *location) bool {
	size := 1
	for axis, start := range view.Start {
		size *= l.Along.Shape[axis]
		if slices.Contains(view.Merged, axis) {
			continue
		}
		if i := int(start.Value(u.r.values)); i < 0 || i >= size {
			return true
		}
		size = 1
	}
	return false
}
