package operand

import (
	"slices"
	"strconv"

	"github.com/gpuelem/gpuelem/codegen"
)

// Typical chooses the operands of a call that was given none.
type Typical struct {
	Rows    int   // the size of the one axis that is not core
	Shape   []int // the axes that are not core, in the place of that one, if the call has a shape
	Columns int   // that of each core dimension, if no argument has several
}

// Shapes returns a shape for each argument, and a size for each named dimension that no
// input has. The sizes in given count before any that it would choose.
func (t Typical) Shapes(args []codegen.Arg, given map[string]int) (shapes [][]int, dims map[string]int) {
	usual, inInput := t.Columns, map[string]bool{}
	for _, arg := range args {
		if rank := len(arg.Dims); rank > 1 {
			usual = min(usual, 1<<(8/rank)) // so that no core has over 256 elements
		}
		for _, name := range arg.Dims {
			inInput[name] = inInput[name] || arg.In
		}
	}
	dims = map[string]int{}
	for name, size := range given {
		if !inInput[name] {
			dims[name] = size // even a name that no argument has, for the call to refuse
		}
	}
	for _, arg := range args {
		shape := []int{t.Rows}
		if len(t.Shape) > 0 {
			shape = slices.Clone(t.Shape)
		}
		for _, name := range arg.Dims {
			size, err := strconv.Atoi(name)
			if chosen, isGiven := given[name]; err != nil && isGiven {
				size = chosen
			} else if err != nil {
				size = usual
			}
			shape = append(shape, size)
			if err != nil && !inInput[name] {
				dims[name] = size
			}
		}
		shapes = append(shapes, shape)
	}
	return shapes, dims
}
