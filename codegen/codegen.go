// Package codegen is gpuelem's compiler: from a kernel's text and its operands'
// types and layouts, to CUDA C and the parameters of a launch. It touches no GPU
// and no file. Most programs use package elemwise, which runs what this plans.
//
// Each stage returns the next: [Parse] gives a [Kernel], [Kernel.Check] gives a [Program] for some operand
// types, its [Planner] fills in a [Plan] for some layouts, and [Program.Source] renders the [Variant]
// of each of that plan's steps.
package codegen

import (
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/check"
	"github.com/gpuelem/gpuelem/codegen/internal/emit"
	"github.com/gpuelem/gpuelem/codegen/internal/kind"
	"github.com/gpuelem/gpuelem/codegen/internal/kinds/scatter"
	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
)

// MaxArgs is the most arguments that a kernel may have.
const MaxArgs = syntax.MaxArgs

// Entry is the name of the __global__ function in every source.
const Entry = emit.Entry

// Kernel is a parsed kernel, with no mistake that shows without its operands.
// It is immutable.
type Kernel struct {
	parsed kind.Kernel
	kind   *kind.Kind   // of a primitive; any other's is chosen when it is checked
	order  *orderKernel // if it is one of those, which has no body until then
}

// Parse reads a kernel. With an empty signature, the arguments are found from the
// body. A mistake in either is an [*Error].
func Parse(signature, body string) (*Kernel, error) {
	return newKernel(check.New(signature, body))
}

// ParseWithPreamble is [Parse] for a body that may call the functions that a preamble defines.
func ParseWithPreamble(signature, body, preamble string) (*Kernel, error) {
	return newKernel(check.NewWithPreamble(signature, body, preamble))
}

// ParseCUDA reads an elementwise kernel whose body is CUDA C, and may use what a preamble
// defines. Most mistakes in those two show only when a source is compiled: see [Locate].
func ParseCUDA(signature, body, preamble string) (*Kernel, error) {
	return newKernel(check.NewCUDA(signature, body, preamble))
}

func newKernel(checked *check.Kernel, err error) (*Kernel, error) {
	if err != nil {
		return nil, kind.Public(err)
	}
	return &Kernel{parsed: kind.Kernel{Kernel: checked}}, nil
}

// Args returns the arguments in the signature's order.
func (k *Kernel) Args() []Arg {
	args := make([]Arg, len(k.parsed.Args))
	for i, arg := range k.parsed.Args {
		args[i] = Arg{
			Name: arg.Name, Type: arg.Fixed, In: arg.In, Out: arg.Out, Dims: slices.Clone(arg.Dims),
			Optional: arg.Optional, Indices: arg.Indices,
		}
		if arg.Array && !arg.In {
			args[i].Inferred = slices.Clone(k.parsed.Inferred)
		}
		if arg.Array && arg.Dims == nil {
			args[i].Dims = []string{k.parsed.RowDim}
		}
	}
	return args
}

// Signatures returns [Kernel.Args] for each of the kernel's signatures, in the order that
// [Kernel.Check] tries them. They differ only in their types.
func (k *Kernel) Signatures() [][]Arg {
	var all [][]Arg
	for _, types := range k.parsed.Signatures() {
		args := k.Args()
		for i, t := range types {
			args[i].Type = t
		}
		all = append(all, args)
	}
	return all
}

// Outputs returns the indices in Args of the outputs, in the order of the results.
func (k *Kernel) Outputs() []int { return slices.Clone(k.parsed.Outputs) }

// Initials returns the indices in Args of the optional inputs that a reduction starts from.
func (k *Kernel) Initials() (initials []int) {
	for i, arg := range k.parsed.Args {
		if arg.Initial {
			initials = append(initials, i)
		}
	}
	return initials
}

// AxisFollowsInputs reports whether NumPy's function of this name takes an axis after its inputs, as sum does.
// A further operand is then likely to be meant as that, and so optional inputs must be named.
func (k *Kernel) AxisFollowsInputs() bool {
	return k.parsed.IsReduction() || k.order != nil && k.order.function != "interp"
}

// Target returns the index of the input that a call with [Options.Indices] updates. The call
// gives the output the same operand.
func (k *Kernel) Target() (int, error) { return scatter.Target(k.parsed.Kernel) }
