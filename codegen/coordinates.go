package codegen

import (
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/plan"
	"github.com/gpuelem/gpuelem/internal/layout"
)

// coordinates is the memory of a Launch's operands for index(axis).
type coordinates struct {
	layouts []layout.Layout
	strides []int
	none    Operand
}

// addCoordinates gives the call an operand for each axis of index, with a stride of 1 along that axis alone.
func (p *Program) addCoordinates(shape []int, into *Launch) error {
	c, n, rank := &into.coordinates, len(p.checked.Coordinates), len(shape)
	c.layouts, c.strides = slices.Grow(c.layouts[:0], n)[:n], slices.Grow(c.strides[:0], n*rank)[:n*rank]
	clear(c.strides)
	for i, coordinate := range p.checked.Coordinates {
		axis, problem := coordinate.Along(shape)
		if problem != nil {
			return public(p.checked.Source.Locate(problem.Because(ErrShape)))
		}
		c.layouts[i] = layout.Layout{Shape: shape, Strides: c.strides[i*rank:][:rank]}
		c.layouts[i].Strides[axis] = 1
		into.operands = append(into.operands, plan.Operand{Layout: &c.layouts[i], Along: (*layout.Layout)(&c.none.Along), Scalar: true, Bits: &c.none.Bits})
	}
	return nil
}

// given returns how many operands a call has: the arguments, and any mask.
func (p *Program) given() int { return len(p.checked.Args) - len(p.checked.Coordinates) }
