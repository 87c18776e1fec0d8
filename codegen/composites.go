package codegen

import (
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/builtin"
	"github.com/gpuelem/gpuelem/codegen/internal/check"
	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
	"github.com/gpuelem/gpuelem/dtype"
)

// Composites lists the functions that are written in the language itself, such as norm and softmax.
func Composites() []Function {
	var list []Function
	for _, name := range builtin.PreludeNames() {
		list = append(list, describeComposite(syntax.Prelude().Named(name)))
	}
	return list
}

// convolveKernels has the mode of each of convolve's ready kernels, since a call cannot pass a word.
var convolveKernels = map[string]string{"convolve": "full", "convolve_same": "same", "convolve_valid": "valid"}

// compositeNamed returns the function of the prelude that a ready kernel applies, or nil.
func compositeNamed(name string) *syntax.Func {
	if convolveKernels[name] != "" {
		name = "convolve"
	}
	if !slices.Contains(builtin.PreludeNames(), name) {
		return nil
	}
	return syntax.Prelude().Named(name)
}

func parseComposite(name string) (*Kernel, error) {
	if mode := convolveKernels[name]; mode != "" {
		return Parse("a[n], v[m] -> out[count]", "out = convolve(a, v, '"+mode+"')")
	}
	return newKernel(check.ReadyComposite(compositeNamed(name)), nil)
}

func describeComposite(f *syntax.Func) Function {
	files := builtin.Prelude()
	file := files[slices.IndexFunc(files, func(file builtin.PreludeFile) bool { return file.Name == f.File() })]
	return withOrderKernel(Function{
		Name:    f.Name.Text,
		Group:   file.Group,
		Inputs:  f.Inputs(),
		Outputs: []string{"out"},
		Types:   dtype.All(),
		Doc:     f.Doc,
	})
}
