package layout

import "slices"

// Loop visits every element of several broadcast operands with as few axes as
// possible. Axis 0 is the fastest. Its memory is reused by the next Coalesce.
type Loop struct {
	Shape   []int // never empty
	Offsets []int // of each operand's first element visited

	strides []int // a row for each axis, a column for each operand
	axes    []int
}

// Stride returns an operand's stride along an axis of the loop.
func (l *Loop) Stride(axis, operand int) int { return l.strides[axis*len(l.Offsets)+operand] }

// reset empties the loop, and keeps its memory.
func (l *Loop) reset() {
	l.Shape = l.Shape[:0]
	l.Offsets = l.Offsets[:0]
	l.strides = l.strides[:0]
}

// Coalesce makes l the loop over shape, which has no size 0, that walks the lead
// operand forwards through memory. It sorts the axes by that operand's strides,
// and merges neighbours that are adjacent in every operand.
func (l *Loop) Coalesce(shape []int, operands []*Layout, lead int) {
	rank := len(shape)
	l.reset()
	l.axes = l.axes[:0]
	for i := range operands {
		l.Offsets = append(l.Offsets, operands[i].Offset)
	}
	for axis := rank - 1; axis >= 0; axis-- {
		if shape[axis] > 1 {
			l.axes = append(l.axes, axis)
		}
	}
	slices.SortStableFunc(l.axes, func(a, b int) int {
		return abs(operands[lead].StrideAlong(a, rank)) - abs(operands[lead].StrideAlong(b, rank))
	})

	for _, axis := range l.axes {
		backwards := operands[lead].StrideAlong(axis, rank) < 0
		for i := range operands {
			stride := operands[i].StrideAlong(axis, rank)
			if backwards {
				l.Offsets[i] += (shape[axis] - 1) * stride
				stride = -stride
			}
			l.strides = append(l.strides, stride)
		}
		l.Shape = append(l.Shape, shape[axis])
		l.mergeLast()
	}

	// One element counts as contiguous, which is the commonest layout.
	if len(l.Shape) == 0 {
		l.Shape = append(l.Shape, 1)
		for range operands {
			l.strides = append(l.strides, 1)
		}
	}
}

// mergeLast folds the slowest axis into the one before, if it continues it.
func (l *Loop) mergeLast() {
	last := len(l.Shape) - 1
	if last == 0 {
		return
	}
	for i := range l.Offsets {
		if l.Stride(last, i) != l.Stride(last-1, i)*l.Shape[last-1] {
			return
		}
	}
	l.Shape[last-1] *= l.Shape[last]
	l.Shape, l.strides = l.Shape[:last], l.strides[:last*len(l.Offsets)]
}

// Interleave makes l the loop over the axes of two others, which have the same operands. It keeps
// the order of each one's axes, and otherwise follows the lead's strides. It returns a bit for each axis that is b's.
func (l *Loop) Interleave(a, b *Loop, lead int) (ofB int) {
	l.reset()
	operands := len(a.Offsets)
	for i := range operands {
		l.Offsets = append(l.Offsets, a.Offsets[i]+b.Offsets[i])
	}
	take := func(from *Loop, axis int) {
		if from.Shape[axis] > 1 {
			l.Shape, l.strides = append(l.Shape, from.Shape[axis]), append(l.strides, from.strides[axis*operands:][:operands]...)
		}
	}
	// A stride of 0 wraps round to count as the longest.
	distance := func(from *Loop, axis int) uint { return uint(abs(from.Stride(axis, lead)) - 1) }
	for i, j := 0, 0; i < len(a.Shape) || j < len(b.Shape); {
		if j == len(b.Shape) || i < len(a.Shape) && distance(a, i) < distance(b, j) {
			take(a, i)
			i++
		} else {
			ofB |= 1 << len(l.Shape)
			take(b, j)
			j++
		}
	}
	return ofB
}

// InStep reports whether two operands have the same strides.
func (l *Loop) InStep(a, b int) bool {
	for axis := range l.Shape {
		if l.Stride(axis, a) != l.Stride(axis, b) {
			return false
		}
	}
	return true
}

// Layout returns an operand's layout over the loop's axes, from the slowest.
func (l *Loop) Layout(operand int) Layout {
	view := Layout{Offset: l.Offsets[operand]}
	for axis, n := range slices.Backward(l.Shape) {
		view.push(n, l.Stride(axis, operand))
	}
	return view
}

// IsFlat reports whether the loop meets an operand's elements one after another.
func (l *Loop) IsFlat(operand int) bool {
	stride := 1
	for axis, n := range l.Shape {
		if l.Stride(axis, operand) != stride {
			return false
		}
		stride *= n
	}
	return true
}

// Span returns how many elements apart an operand's first and last lie in memory.
func (l *Loop) Span(operand int) int {
	span := 0
	for axis, n := range l.Shape {
		span += (n - 1) * abs(l.Stride(axis, operand))
	}
	return span
}
