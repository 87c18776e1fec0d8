// Package codegen is gpuelem's compiler: from a kernel's text and its operands'
// types and layouts, to CUDA C and the parameters of a launch. It touches no GPU
// and no file. Most programs use package elemwise, which runs what this plans.
//
// Each stage returns the next: [Parse] gives a [Kernel], [Kernel.Check] gives a
// [Program] for some operand types, [Program.Plan] picks a [Variant] for some
// layouts, and [Program.Source] renders that.
package codegen

import (
	"errors"
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/check"
	"github.com/gpuelem/gpuelem/codegen/internal/emit"
	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
	"github.com/gpuelem/gpuelem/dtype"
)

// MaxArgs is the most arguments that a kernel may have.
const MaxArgs = syntax.MaxArgs

// Entry is the name of the __global__ function in every source.
const Entry = emit.Entry

// Kernel is a parsed kernel, with no mistake that shows without its operands.
// It is immutable.
type Kernel struct{ checked *check.Kernel }

// Arg is an argument of a kernel. One that is both In and Out is updated in place.
type Arg struct {
	Name    string
	Type    dtype.Type // zero unless the signature fixes it
	In, Out bool
	Dims    []string // its core dimensions: a name, or the digits of a fixed size
	// Optional marks an input of a built-in kernel that a call may leave out.
	Optional bool
}

// Parse reads a kernel. With an empty signature, the arguments are found from the
// body. A mistake in either is an [*Error].
func Parse(signature, body string) (*Kernel, error) {
	return newKernel(check.New(signature, body))
}

// ParseCUDA reads an elementwise kernel whose body is CUDA C, and may use what a preamble
// defines. Most mistakes in those two show only when a source is compiled: see [Locate].
func ParseCUDA(signature, body, preamble string) (*Kernel, error) {
	return newKernel(check.NewCUDA(signature, body, preamble))
}

func newKernel(checked *check.Kernel, err error) (*Kernel, error) {
	if err != nil {
		return nil, public(err)
	}
	return &Kernel{checked}, nil
}

// Args returns the arguments in the signature's order.
func (k *Kernel) Args() []Arg {
	args := make([]Arg, len(k.checked.Args))
	for i, arg := range k.checked.Args {
		args[i] = Arg{arg.Name, arg.Fixed, arg.In, arg.Out, slices.Clone(arg.Dims), arg.Optional}
		if arg.Array && arg.Dims == nil {
			args[i].Dims = []string{k.checked.Dim}
		}
	}
	return args
}

// Signatures returns [Kernel.Args] for each of the kernel's signatures, in the order that
// [Kernel.Check] tries them. They differ only in their types.
func (k *Kernel) Signatures() [][]Arg {
	var all [][]Arg
	for _, types := range k.checked.Signatures() {
		args := k.Args()
		for i, t := range types {
			args[i].Type = t
		}
		all = append(all, args)
	}
	return all
}

// HasCore reports whether any argument has a core dimension.
func (k *Kernel) HasCore() bool { return k.checked.HasCore() }

// Dims returns the names of the signature's core dimensions, in the order of their first use.
func (k *Kernel) Dims() []string { return slices.Clone(k.checked.Dims) }

// TakesRows reports whether all the arrays have one core shape, and the body takes them only
// whole. Each element is then read before the one in its place is written, and a kernel
// with one dimension can have several axes stand for it.
func (k *Kernel) TakesRows() bool { return k.checked.Dim != "" }

// Outputs returns the indices in Args of the outputs, in the order of the results.
func (k *Kernel) Outputs() []int { return slices.Clone(k.checked.Outputs) }

// Target returns the index of the input that a program with [Options.At] updates: the one
// that is also the output, or else the first. A call gives the output the same operand.
func (k *Kernel) Target() (int, error) {
	args, outputs := k.checked.Args, k.checked.Outputs
	if k.HasCore() {
		return 0, errors.New("updating an array at indices needs an elementwise kernel, and this one has a core dimension")
	}
	if k.checked.Placed {
		return 0, errors.New("updating an array at indices needs a body with no index(...): pass the indices as an operand too")
	}
	if len(outputs) == 1 && args[outputs[0]].In {
		return outputs[0], nil
	}
	first := slices.IndexFunc(args, func(arg check.Arg) bool { return arg.In })
	if first < 0 || len(outputs) > 1 {
		return 0, errors.New("updating an array at indices needs a kernel with an input and just one output")
	}
	return first, nil
}
