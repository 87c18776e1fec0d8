package operand

import (
	"slices"

	"github.com/gpuelem/gpuelem/codegen"
)

// Typical chooses the operands of a call that was given none.
type Typical struct {
	Rows    int   // the size of the one axis that is not core
	Shape   []int // the axes that are not core, in the place of that one, if the call has a shape
	Columns int   // that of each core dimension, if no argument has several
}

// TypicalSize is the operand of an input that the signature uses as a size.
const TypicalSize = 3

// Shapes returns a shape for each argument, or nil for one that takes [TypicalSize]. It also returns a size for each
// named dimension that no input gives, and the body does not. The sizes in given count before any that it would choose.
func (t Typical) Shapes(args []codegen.Arg, given map[string]int) (shapes [][]int, dims map[string]int) {
	usual := t.Columns
	inInput, isInferred := map[string]bool{}, map[string]bool{}
	for _, arg := range args {
		if rank := len(arg.Dims); rank > 1 {
			usual = min(usual, 1<<(8/rank)) // so that no core has over 256 elements
		}
		for _, name := range arg.Dims {
			inInput[name] = inInput[name] || arg.In
		}
		for _, name := range arg.Inferred {
			isInferred[name] = true
		}
	}
	dims = map[string]int{}
	for name, size := range given {
		if !inInput[name] {
			dims[name] = size // even a name that no argument has, for the call to refuse
		}
	}
	var scalars []int
	valueOf := func(name string) int {
		if i := slices.IndexFunc(args, func(arg codegen.Arg) bool { return arg.Name == name }); i >= 0 {
			scalars = append(scalars, i)
			return TypicalSize
		}
		if size, isGiven := given[name]; isGiven {
			return size
		}
		if !inInput[name] && !isInferred[name] {
			dims[name] = usual
		}
		return usual
	}
	outer := t.Shape
	if len(outer) == 0 {
		outer = []int{t.Rows}
	}
	for _, arg := range args {
		shapes = append(shapes, slices.Concat(outer, arg.CoreShape(valueOf)))
	}
	for _, i := range scalars {
		shapes[i] = nil
	}
	return shapes, dims
}
