package check

import (
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
)

// This file has the functions that give views with other axes.

func (s shaping) transpose() value {
	v, axes := s.array("a", 0), s.args["axes"]
	if axes == nil {
		return s.transposed(v)
	}
	if n := len(itemsOf(axes)); n != len(v.shape) {
		panic(syntax.Problemf(axes.Pos(), "the array has %s, and this names %d", countAxes(len(v.shape)), n))
	}
	return s.permuted(v, s.axisList(axes, len(v.shape)))
}

// permuted returns the view whose axis i is v's order[i].
func (c *checker) permuted(v value, order []int) value {
	return c.mapped(v, v.shape.along(order), func(index []ir.Affine) []ir.Affine {
		place := make([]ir.Affine, len(order))
		for i, axis := range order {
			place[axis] = index[i]
		}
		return place
	})
}

func (s shaping) swapAxes() value {
	v := s.array("a", 1)
	order := allAxes(len(v.shape))
	a, b := s.axisOf(s.args["axis1"], len(order)), s.axisOf(s.args["axis2"], len(order))
	order[a], order[b] = b, a
	return s.permuted(v, order)
}

func (s shaping) moveAxis() value {
	v := s.array("a", 1)
	rank := len(v.shape)
	from, to := s.axisList(s.args["source"], rank), s.axisList(s.args["destination"], rank)
	if len(from) != len(to) {
		panic(syntax.Problemf(s.args["destination"].Pos(),
			"the source names %s, and the destination names %d", countAxes(len(from)), len(to)))
	}
	order := otherAxes(rank, from...)
	for _, place := range slices.Sorted(slices.Values(to)) {
		order = slices.Insert(order, place, from[slices.Index(to, place)])
	}
	return s.permuted(v, order)
}

func otherAxes(rank int, axes ...int) []int {
	return slices.DeleteFunc(allAxes(rank), func(axis int) bool { return slices.Contains(axes, axis) })
}

func (s shaping) expandDims() value {
	v, axes := s.array("a", 0), s.args["axis"]
	for _, axis := range s.axesOf(axes, len(v.shape)+len(itemsOf(axes))) {
		v = s.withAxis(v, axis)
	}
	return v
}

// squeeze takes out the axes that are named, or else those that can never be longer than 1.
func (s shaping) squeeze() value {
	v := s.array("a", 0)
	rank := len(v.shape)
	axes := s.axesOf(s.args["axis"], rank)
	if s.args["axis"] == nil {
		axes = slices.DeleteFunc(axes, func(axis int) bool { return !isAtMostOne(v.shape[axis]) || v.shape[axis].Is(0) })
	}
	var holds unchecked
	for _, axis := range axes {
		problem := syntax.Problemf(s.Span, "cannot squeeze out axis %d, which has size %s", axis, firstDetail)
		holds = append(holds, s.requireEqual(problem, v.shape[axis], one)...)
	}
	kept := otherAxes(rank, axes...)
	return s.mapped(s.provided(v, holds), v.shape.along(kept), func(index []ir.Affine) []ir.Affine {
		place := make([]ir.Affine, rank)
		for i, axis := range kept {
			place[axis] = index[i]
		}
		return place
	})
}

func (s shaping) broadcastTo() value {
	v := s.array("a", 0)
	to := s.shapeOperand(s.args["shape"])
	if len(to) < len(v.shape) {
		panic(syntax.Problemf(s.args["shape"].Pos(),
			"the array has %s, and this shape has only %d", countAxes(len(v.shape)), len(to)))
	}
	return s.stretched(v, to).readOnly()
}

// stretched returns v broadcast to a shape.
func (c *checker) stretched(v value, to shape) value {
	from := v.shape
	return c.mapped(v, c.fit(to, v), func(index []ir.Affine) []ir.Affine {
		place := make([]ir.Affine, len(from))
		for back := 1; back <= min(len(from), len(index)); back++ {
			if !isAtMostOne(from[len(from)-back]) {
				place[len(from)-back] = index[len(index)-back]
			}
		}
		return place
	})
}

func (s shaping) flip() value {
	v := s.array("a", 0)
	for _, axis := range s.axesOf(s.args["axis"], len(v.shape)) {
		size := v.shape[axis]
		v = s.mappedAlong(v, axis, size, size.Shift(-1).Minus)
	}
	return v
}

func (s shaping) slidingWindows() value {
	v := s.array("a", 1)
	rank, windows := len(v.shape), s.shapeOperand(s.args["window_shape"])
	axes := allAxes(rank)
	if s.args["axis"] != nil {
		axes = nil
		for _, item := range itemsOf(s.args["axis"]) {
			axes = append(axes, s.axisOf(item, rank))
		}
	}
	at := s.args["window_shape"].Pos()
	if len(windows) != len(axes) {
		panic(syntax.Problemf(at, "the window has %s, and must slide along %d", countAxes(len(windows)), len(axes)).
			Hintf("name the ones to slide along, as in axis=0"))
	}
	counts := slices.Clone(v.shape)
	for i, axis := range axes {
		problem := syntax.Problemf(at, "a window of %s does not fit in an axis of size %s", firstDetail, secondDetail)
		spare := counts[axis].Minus(windows[i])
		s.ensureOrFault(problem, windows[i], counts[axis], spare)
		counts[axis] = s.prover.Max(spare.Shift(1), zero)
	}
	return s.mapped(v, slices.Concat(counts, windows), func(index []ir.Affine) []ir.Affine {
		for i, axis := range axes {
			index[axis] = index[axis].Plus(index[rank+i])
		}
		return index[:rank]
	}).readOnly()
}
