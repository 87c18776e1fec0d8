package pointwise

import "github.com/gpuelem/gpuelem/codegen/internal/intmath"

// This file finds the operands of a stencil that are one another moved by a few elements. Given those distances
// as constants, the compiler loads each element once for all of a strip.

const (
	minStencilViews = 3
	maxShiftSteps   = 8
	maxShiftRest    = 16
)

// shift says that an operand is its Origin, moved by some Steps along a strip's axis, and by Rest more elements.
type shift struct {
	Origin      uint8
	Steps, Rest int8
}

// areOneArray reports whether two arguments are known to be views of the same memory that have the same strides.
// Only a stage says, since the placeholders that kernels are warmed on have no addresses.
func (p *planner) areOneArray(a, b int) bool {
	areArrays := !p.Operands[a].Scalar && !p.Operands[b].Scalar
	return areArrays && p.memories != nil && p.memories[a] == p.memories[b] &&
		p.Type(a) == p.Type(b) && p.Args[a].In == p.Args[b].In && p.Args[a].Out == p.Args[b].Out && p.Loop.InStep(a, b)
}

// distance returns how many elements one of those starts after another.
func (p *planner) distance(from, to int) int {
	return int(p.Addresses[to]-p.Addresses[from]) / p.Args[from].Size
}

// isStencil reports whether several inputs are one of them, shifted along the first two axes.
func (p *planner) isStencil() bool {
	for origin := range p.Args {
		views := 0
		for i := range p.Args {
			if _, ok := p.shiftFrom(origin, i, p.Loop.Stride(1, i)); ok {
				views++
			}
		}
		if views >= minStencilViews {
			return true
		}
	}
	return false
}

// findShifts gives each operand of the strip variant its origin, which is mostly itself.
func (p *planner) findShifts() {
	v := &p.strip
	for i := range p.Args {
		stride := 0
		if v.Spacing == 1 {
			stride = p.Loop.Stride(int(v.Axis), i)
		}
		v.Operands[i].shift = shift{Origin: uint8(i)}
		for origin := range i {
			if s, ok := p.shiftFrom(origin, i, stride); ok && int(v.Operands[origin].Origin) == origin {
				v.Operands[i].shift = s
				break
			}
		}
	}
}

// shiftFrom reports whether an input is near another, in steps of some stride.
func (p *planner) shiftFrom(origin, arg, stride int) (s shift, ok bool) {
	if p.Args[arg].Out || !p.areOneArray(origin, arg) {
		return s, false
	}
	steps, rest := 0, p.distance(origin, arg)
	if stride != 0 {
		steps = rest/stride + 2*(rest%stride)/stride // the nearest
		rest -= steps * stride
	}
	isNear := intmath.Abs(steps) <= maxShiftSteps && intmath.Abs(rest) <= maxShiftRest
	return shift{uint8(origin), int8(steps), int8(rest)}, isNear
}

// followsAnother reports whether all but the first of an operand's vectors in a strip are also another's.
func (p *planner) followsAnother(arg int) bool {
	next := p.strip.Operands[arg].shift
	next.Steps++
	for i := range p.Args {
		if p.mayRepeat && p.strip.Operands[i].shift == next {
			return true
		}
	}
	return false
}
