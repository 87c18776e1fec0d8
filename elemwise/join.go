package elemwise

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/internal/errs"
	"github.com/gpuelem/gpuelem/internal/layout"
	"github.com/gpuelem/gpuelem/internal/queue"
)

// Concatenate joins any number of arrays along their first axis, or another [Axis], as numpy.concatenate does.
// With [AllAxes] it joins their elements in C order. The result is in C order, and has the promotion of the
// arrays' types, or a [DType] of the same kind or a later one. Of the other options it takes only [On].
func Concatenate(arrays []*Array, options ...Option) (*Array, error) {
	return joinArrays("Concatenate", arrays, options, func(j *joining) error { return j.resolveAxis() })
}

// Stack is [Concatenate] along a new axis, for arrays of one shape. [Axis] gives its place in the result.
func Stack(arrays []*Array, options ...Option) (*Array, error) {
	return joinArrays("Stack", arrays, options, func(j *joining) error {
		if j.given.Axes.All {
			return errs.Newf(ErrArgs, "Stack makes one new axis, so it takes no AllAxes")
		}
		for i, part := range j.parts {
			if !slices.Equal(part.layout.Shape, arrays[0].layout.Shape) {
				return errShapes(arrays, i, "Stack needs arrays of one shape")
			}
			j.parts[i] = part.NewAxis(j.axis)
			if j.parts[i].err != nil {
				return j.parts[i].err
			}
		}
		return j.resolveAxis()
	})
}

// HStack is [Concatenate] along axis 1, or end to end for vectors. It takes no [Axis].
func HStack(arrays []*Array, options ...Option) (*Array, error) {
	return joinArrays("HStack", arrays, options, func(j *joining) error { return j.withRank(1, 1) })
}

// VStack is [Concatenate] along axis 0, with each vector as a row. It takes no [Axis].
func VStack(arrays []*Array, options ...Option) (*Array, error) {
	return joinArrays("VStack", arrays, options, func(j *joining) error { return j.withRank(2, 0) })
}

// joining is one call that joins arrays.
type joining struct {
	name  string
	given options
	parts []*Array
	axis  int // along which they are joined, unless given has all the axes
}

// joinArrays keeps the arrays open while it works. arrange settles the parts' axes, and the one to join along.
func joinArrays(name string, arrays []*Array, list []Option, arrange func(*joining) error) (*Array, error) {
	j := &joining{name: name, parts: slices.Clone(arrays)}
	if err := j.takeOptions(list); err != nil {
		return nil, err
	}
	buffers := make([]*buffer, 0, len(arrays))
	defer func() {
		for _, b := range buffers {
			b.release()
		}
	}()
	for i, a := range arrays {
		if err := a.acquire(); err != nil {
			return nil, fmt.Errorf("%s: array %d: %w", name, i, err)
		}
		buffers = append(buffers, a.buffer)
	}
	if err := j.given.on.check(); err != nil {
		return nil, err
	}
	ec := new(execContext)
	ec.follow(j.given.on, buffers)
	if i := slices.IndexFunc(buffers, func(b *buffer) bool { return b.device != ec.device }); i >= 0 {
		return nil, errs.Newf(ErrArgs, "%s: array %d is on another device: bring it across with Copy(On(dev))", name, i)
	}
	if err := arrange(j); err != nil {
		return nil, err
	}
	t, err := j.resultType()
	if err != nil {
		return nil, err
	}
	shape, err := j.resultShape()
	if err != nil {
		return nil, err
	}
	return j.run(ec, t, shape)
}

func (j *joining) takeOptions(list []Option) error {
	isOther := func(o Option) bool { return o != nil && !is[axes](o) && !is[*execContext](o) && !is[resultType](o) }
	if slices.ContainsFunc(list, isOther) {
		return errs.Newf(ErrArgs, "%s takes no option but Axis, DType and On", j.name)
	}
	if len(j.parts) == 0 {
		return errs.Newf(ErrArgs, "%s needs at least one array", j.name)
	}
	_, j.given = withOptions(list)
	if j.given.Axes.Given && !j.given.Axes.All {
		named := j.given.Axes.List.AppendTo(nil)
		if len(named) != 1 {
			return errs.Newf(ErrArgs, "%s works along one axis, not %d", j.name, len(named))
		}
		j.axis = named[0]
	}
	return nil
}

func (j *joining) resolveAxis() (err error) {
	if j.given.Axes.All {
		return nil
	}
	if j.axis, err = layout.ResolveAxis(j.axis, j.parts[0].layout.Shape); err != nil {
		return errs.Newf(ErrShape, "%s: %w", j.name, err)
	}
	return nil
}

// withRank gives each part leading axes until it has rank, and picks an axis, or the last if there are too few.
func (j *joining) withRank(rank, axis int) error {
	if j.given.Axes.Given {
		return errs.Newf(ErrArgs, "%s takes no Axis: Concatenate does", j.name)
	}
	for i := range j.parts {
		for len(j.parts[i].layout.Shape) < rank {
			j.parts[i] = j.parts[i].NewAxis(0)
		}
	}
	j.axis = min(axis, len(j.parts[0].layout.Shape)-1)
	return nil
}

func (j *joining) resultType() (dtype.Type, error) {
	var types []dtype.Type
	for _, part := range j.parts {
		if !slices.Contains(types, part.dtype) {
			types = append(types, part.dtype)
		}
	}
	t := cmp.Or(j.given.DType, dtype.Promote(types...))
	if err := checkArray(t, nil); err != nil {
		return 0, err
	}
	for _, from := range types {
		if !dtype.CanCast(from, t, dtype.SameKind) {
			return 0, errs.Newf(ErrType, "%s: converting %s to %s could lose values: Convert it first", j.name, from, t)
		}
	}
	return t, nil
}

func (j *joining) resultShape() ([]int, error) {
	shape := j.parts[0].Shape()
	if j.given.Axes.All {
		shape = []int{0}
	}
	shape[j.axis] = 0
	for i, part := range j.parts {
		if !j.given.Axes.All && !differOnlyAlong(j.axis, part.layout.Shape, shape) {
			return nil, errShapes(j.parts, i, fmt.Sprintf("%s needs shapes that differ only along axis %d", j.name, j.axis))
		}
		// The sum stops just past the limit, so that it cannot overflow.
		shape[j.axis] = min(shape[j.axis]+j.length(part), layout.MaxSize+1)
	}
	return shape, checkArray(j.parts[0].dtype, shape)
}

func differOnlyAlong(axis int, a, b []int) bool {
	return len(a) == len(b) && slices.Equal(a[:axis], b[:axis]) && slices.Equal(a[axis+1:], b[axis+1:])
}

func errShapes(arrays []*Array, i int, rule string) error {
	return errs.Newf(ErrShape, "%s, but array 0 has shape %s and array %d has %s",
		rule, layout.Format(arrays[0].layout.Shape), i, layout.Format(arrays[i].layout.Shape))
}

// length returns how many places a part takes along the result's axis.
func (j *joining) length(part *Array) int {
	if j.given.Axes.All {
		return part.Size()
	}
	return part.layout.Shape[j.axis]
}

// run copies many small parts in one launch, and each of the others by itself.
func (j *joining) run(ec *execContext, t dtype.Type, shape []int) (*Array, error) {
	batch := j.batchOf(t, shape)
	out, err := filledInC(ec, t, batch.allocation(shape), func(ec *execContext, _ *queue.Stream, memory *Array) error {
		ec = ec.forTemporaries()
		if err := batch.copyInto(memory, ec); err != nil {
			return err
		}
		whole, start := &Array{dtype: t, layout: layout.C(shape), buffer: memory.buffer}, 0
		for _, part := range j.parts {
			if part.Size() > 0 && !batch.has(part) {
				place := whole.part(j.axis, start, j.length(part)).Reshape(part.layout.Shape...)
				if err := place.CopyFrom(part, ec); err != nil {
					return err
				}
			}
			start += j.length(part)
		}
		return nil
	})
	if err == nil {
		out.layout = layout.C(shape)
	}
	return out, err
}
