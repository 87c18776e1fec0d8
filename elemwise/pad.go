package elemwise

import (
	"cmp"
	"slices"

	"github.com/gpuelem/gpuelem/internal/errs"
	"github.com/gpuelem/gpuelem/internal/layout"
	"github.com/gpuelem/gpuelem/internal/queue"
)

// PadMode says what [Array.Pad] puts in the border. The zero PadMode puts zeros there.
type PadMode struct {
	kind  padKind
	value any
}

type padKind uint8

const (
	padConstant padKind = iota
	padEdge
	padReflect
	padSymmetric
	padWrap
)

// PadConstant fills the border with a scalar, as [Array.CopyFrom] would.
func PadConstant(value any) PadMode { return PadMode{value: value} }

// PadEdge repeats the element at each end: 1 1 | 1 2 3 | 3 3.
func PadEdge() PadMode { return PadMode{kind: padEdge} }

// PadReflect mirrors the elements about the one at each end: 3 2 | 1 2 3 | 2 1.
func PadReflect() PadMode { return PadMode{kind: padReflect} }

// PadSymmetric mirrors the elements, with the one at each end: 2 1 | 1 2 3 | 3 2.
func PadSymmetric() PadMode { return PadMode{kind: padSymmetric} }

// PadWrap goes on from the other end: 2 3 | 1 2 3 | 1 2.
func PadWrap() PadMode { return PadMode{kind: padWrap} }

// Pad returns a copy with a border, as numpy.pad does. The widths are those before and after each axis, or
// one pair for all. Of the options it takes only [On].
func (a *Array) Pad(widths [][2]int, mode PadMode, options ...Option) (out *Array, err error) {
	on, err := onlyPlace("Pad", options)
	if err = cmp.Or(err, a.Err()); err != nil {
		return nil, err
	}
	if len(widths) == 1 {
		widths = slices.Repeat(widths, len(a.layout.Shape))
	}
	shape, err := mode.paddedShape(a.layout.Shape, widths)
	if err != nil {
		return nil, err
	}
	err = a.useAt(on, func(ec *execContext) (err error) {
		out, err = filledInC(ec, a.dtype, shape, func(ec *execContext, _ *queue.Stream, out *Array) error {
			return mode.fill(out, a, widths, ec.forTemporaries())
		})
		return err
	})
	return out, err
}

func (m PadMode) paddedShape(shape []int, widths [][2]int) (padded []int, err error) {
	if len(widths) != len(shape) {
		return nil, errs.Newf(ErrShape, "Pad has %d pairs of widths for shape %s", len(widths), layout.Format(shape))
	}
	for axis, n := range shape {
		before, after := widths[axis][0], widths[axis][1]
		switch {
		case min(before, after) < 0 || max(before, after) > layout.MaxSize:
			return nil, errs.Newf(ErrShape, "cannot pad axis %d by %d and %d", axis, before, after)
		case n == 0 && before+after > 0 && m.kind != padConstant:
			return nil, errs.Newf(ErrShape, "only a constant can extend axis %d, which is empty", axis)
		}
		padded = append(padded, before+n+after)
	}
	return padded, nil
}

// fill copies a into the middle of out, and then extends that along each axis in turn.
func (m PadMode) fill(out, a *Array, widths [][2]int, ec *execContext) error {
	// within returns the part of out that has no border on the axes from first on.
	within := func(first int) *Array {
		part := out
		for axis := first; axis < len(widths); axis++ {
			part = part.part(axis, widths[axis][0], a.layout.Shape[axis])
		}
		return part
	}
	err := within(0).CopyFrom(a, ec)
	for axis := 0; axis < len(widths) && err == nil; axis++ {
		before, after := widths[axis][0], widths[axis][1]
		rows, n := within(axis+1), a.layout.Shape[axis]
		if err = m.extend(rows.part(axis, before, n+after), axis, n, ec); err == nil {
			err = m.extend(rows.part(axis, 0, before+n).Flip(axis), axis, n, ec)
		}
	}
	return err
}

// extend fills the rest of an axis, whose first n places are set.
func (m PadMode) extend(rows *Array, axis, n int, ec *execContext) error {
	end, period := rows.layout.Shape[axis], n
	rest := rows.part(axis, n, end-n)
	switch {
	case rest.Size() == 0:
		return nil
	case m.kind == padConstant && m.value == nil:
		return rest.CopyFrom(false, ec)
	case m.kind == padConstant:
		return rest.CopyFrom(m.value, ec)
	case m.kind == padEdge || n == 1:
		return rest.CopyFrom(rows.part(axis, n-1, 1), ec)
	case m.kind != padWrap:
		mirrored := rows.part(axis, 0, n).Flip(axis)
		if m.kind == padReflect {
			mirrored = mirrored.part(axis, 1, n-2)
		}
		period += mirrored.layout.Shape[axis]
		width := min(period, end) - n
		if err := rest.part(axis, 0, width).CopyFrom(mirrored.part(axis, 0, width), ec); err != nil {
			return err
		}
	}
	// Each copy doubles the count of whole periods.
	for done := period; done < end; done *= 2 {
		width := min(done, end-done)
		if err := rows.part(axis, done, width).CopyFrom(rows.part(axis, 0, width), ec); err != nil {
			return err
		}
	}
	return nil
}
