package staged

import (
	"errors"
	"maps"
	"math"
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/kind"
	"github.com/gpuelem/gpuelem/codegen/internal/shapes"
	"github.com/gpuelem/gpuelem/codegen/internal/stages/graph"
	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
	"github.com/gpuelem/gpuelem/internal/layout"
)

// memory says where each array is. Giving a slot a value moves no elements: both then have one location.
type memory struct {
	buffers   []buffer // one for each of the call's operands, and then one for each temporary
	locations map[*graph.Array]*location

	fixedTemporaries int // how many an earlier part has used, which cannot grow
	mayWriteOutputs  bool
	isLastIteration  bool // of all the loops around the segment
}

type buffer struct {
	memory kind.Memory
	users  int // how many arrays are in it
}

// location is an array's place. It is immutable. Its Layout has all the axes of the
// loop over cores, with a stride of 0 for any along which the array is the same.
type location struct {
	kind.Operand
	buffer int
}

func (m *memory) clone() memory {
	clone := *m
	clone.buffers, clone.locations = slices.Clone(m.buffers), maps.Clone(m.locations)
	return clone
}

func (m *memory) hold(l *location) *location {
	if l != nil {
		m.buffers[l.buffer].users++
	}
	return l
}

func (m *memory) release(a *graph.Array) {
	if l := m.locations[a]; l != nil {
		m.buffers[l.buffer].users--
	}
	delete(m.locations, a)
}

// place gives an array a location that is held for it, or none.
func (m *memory) place(a *graph.Array, l *location) {
	m.release(a)
	if l != nil {
		m.locations[a] = l
	}
}

// cores returns the shape of the loop over those that run together.
func (r *runner) cores() []int {
	if r.core >= 0 {
		return nil
	}
	return r.shape
}

// bindArguments frees all memory, and gives the inputs theirs.
func (r *runner) bindArguments() {
	r.locations = map[*graph.Array]*location{}
	for i := range r.buffers {
		r.buffers[i].users = 0
	}
	for arg := len(r.buffers); arg < len(r.Inputs); arg++ {
		r.buffers = append(r.buffers, buffer{memory: kind.Memory(arg)})
	}
	for arg, input := range r.Inputs {
		if input != nil {
			r.place(input, r.hold(r.argument(arg)))
		}
	}
}

// argument returns the location of one of the call's operands.
func (r *runner) argument(arg int) *location {
	l := &location{r.args.Operands[arg], arg}
	given := l.Layout
	l.Layout = layout.Layout{Shape: r.cores(), Strides: make([]int, len(r.cores())), Offset: given.Offset}
	core := r.core
	for axis, size := range slices.Backward(r.shape) {
		stride := given.StrideAlong(axis, len(r.shape))
		if r.core >= 0 {
			l.Layout.Offset += core % size * stride
			core /= size
		} else if size > 1 {
			l.Layout.Strides[axis] = stride
		}
	}
	return l
}

// locate returns an array's location. One that no path has assigned, and whose elements nothing uses, gets any.
func (r *runner) locate(a *graph.Array) (*location, error) {
	if r.locations[a] == nil {
		l := &location{Operand: kind.Operand{DType: a.Memory, Scalar: true}}
		l.Layout = layout.Layout{Shape: r.cores(), Strides: make([]int, len(r.cores()))}
		if len(a.Shape) == 0 {
			return l, nil
		}
		l, err := r.allocate(a, shapes.Ones[:len(r.cores())], nil)
		if err != nil {
			return nil, err
		}
		r.place(a, l)
	}
	return r.locations[a], nil
}

// isWritable reports whether a stage that goes over some cores may overwrite the one array in a location.
func (r *runner) isWritable(l *location, cores []int) bool {
	isArgument := l.buffer < len(r.Outputs)
	if l.Scalar || r.buffers[l.buffer].users != 1 || isArgument && (r.Outputs[l.buffer] == nil || !r.mayWriteOutputs) {
		return false
	}
	for axis, size := range cores {
		if size > 1 && l.Layout.Strides[axis] == 0 {
			return false
		}
	}
	return true
}

// destination returns the location of the output that an array may end up as, if that is free now.
func (r *runner) destination(a *graph.Array) *location {
	d, hasOne := r.Destinations[a]
	if !hasOne || !r.mayWriteOutputs || d.Carried && !r.isLastIteration || r.buffers[d.Arg].users > 0 {
		return nil
	}
	return r.hold(r.argument(d.Arg))
}

// errTooLarge ends a plan whose last temporary no device could hold.
// The caller refuses it, as it does any that doesn't fit.
var errTooLarge = errors.New("a temporary is too large")

func (r *runner) unlessTooLarge(err error) error {
	if !errors.Is(err, errTooLarge) {
		return err
	}
	r.plan.Rest, r.isTooLarge = nil, true
	return nil
}

// allocate finds scratch memory for an array of some cores.
// Its axes are in the order of like's strides, if that is set.
func (r *runner) allocate(a *graph.Array, cores []int, like *layout.Layout) (*location, error) {
	shape, bytes := slices.Clone(cores), float64(a.Memory.Size())
	for _, extent := range a.Shape {
		shape = append(shape, int(max(extent.Value(r.values), 0)))
	}
	for _, size := range shape {
		bytes *= float64(size)
	}
	if bytes > kind.MaxTemporaryBytes {
		r.plan.AddTemporary(int(min(bytes, math.MaxInt64/2)), a.At)
		return nil, errTooLarge
	}
	whole := layout.C(shape)
	if like != nil {
		whole = layout.K(shape, []layout.Layout{{Shape: shape, Strides: like.Strides}})
	}
	l := &location{Operand: kind.Operand{DType: a.Memory}, buffer: r.temporary(int(bytes), a.At)}
	l.Base = r.buffers[l.buffer].memory.Placeholder()
	l.Layout = layout.Layout{Shape: r.cores(), Strides: whole.Strides[:len(cores):len(cores)]}
	l.Along = layout.Layout{Shape: shape[len(cores):], Strides: whole.Strides[len(cores):]}
	for axis, size := range cores {
		if size == 1 {
			l.Layout.Strides[axis] = 0
		}
	}
	return r.hold(l), nil
}

// A free temporary serves an array of about its size, so that a small one does not keep a large one from being reused.
const (
	maxSlack      = 4
	minSlackBytes = 1 << 16
)

// temporary returns a buffer that is free and has room for some bytes. It makes one larger before it adds one.
func (r *runner) temporary(bytes int, at syntax.Span) (index int) {
	first := len(r.Inputs)
	for len(r.buffers) < first+len(r.plan.Temporaries) { // those that a part added before it was planned again
		r.buffers = append(r.buffers, buffer{memory: kind.FirstTemporary - kind.Memory(len(r.buffers)-first)})
	}
	best, minMisfit := -1, math.MaxInt
	for i, t := range r.plan.Temporaries {
		misfit := max(t.Bytes-bytes, bytes-t.Bytes)
		isAlike := max(t.Bytes, bytes) <= maxSlack*min(t.Bytes, bytes)+minSlackBytes
		if r.buffers[first+i].users == 0 && isAlike && misfit < minMisfit && (t.Bytes >= bytes || i >= r.fixedTemporaries) {
			best, minMisfit = i, misfit
		}
	}
	if best < 0 {
		r.buffers = append(r.buffers, buffer{memory: r.plan.AddTemporary(bytes, at)})
		return len(r.buffers) - 1
	}
	if t := &r.plan.Temporaries[best]; t.Bytes < bytes {
		*t = kind.Temporary{Bytes: bytes, For: at}
	}
	return first + best
}
