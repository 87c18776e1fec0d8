package kind

import "github.com/gpuelem/gpuelem/codegen/internal/syntax"

// CoreShape returns the shape of the argument's core, given the value of each name in its Dims.
// A name is that of a dimension, or of an input that is a number. A division by less than 1 gives 0.
func (a Arg) CoreShape(valueOf func(name string) int) []int {
	shape := make([]int, len(a.Dims))
	for axis, text := range a.Dims {
		if size, err := syntax.ParseSize(text); err == nil {
			shape[axis] = size.Value(valueOf)
		} else {
			shape[axis] = valueOf(text) // a built-in kernel's name, which no signature could have
		}
	}
	return shape
}
