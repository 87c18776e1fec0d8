package codegen

import (
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/funcs"
	"github.com/gpuelem/gpuelem/dtype"
)

// Function describes a function that a body can call.
type Function struct {
	Name            string // NumPy's
	Aliases         []string
	Operator        string // the operator that calls it, if any
	Inputs, Outputs int
	Types           []dtype.Type // it computes in the first of these that holds all its operands
	Doc             string
}

// Functions lists the functions of the language, with related ones together.
func Functions() []Function {
	var list []Function
	for _, f := range funcs.All() {
		list = append(list, Function{f.Name, slices.Clone(f.Aliases), f.Operator, f.Inputs, max(len(f.Parts), 1), f.Types(), f.Doc})
	}
	return list
}
