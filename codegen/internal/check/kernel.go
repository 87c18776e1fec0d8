// Package check finds every mistake in a parsed kernel, and lowers a correct one
// to typed IR.
//
// The same pass runs twice. When a kernel is made, the types that its operands
// will give are unknown, and what depends on them is let through. It runs again
// for each combination of operand types.
package check

import (
	"errors"
	"strings"

	"github.com/gpuelem/gpuelem/codegen/internal/builtin"
	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
	"github.com/gpuelem/gpuelem/dtype"
)

// ErrType is the cause of errors that other types of operand would not give.
var ErrType = errors.New("wrong type")

// ErrArgs is the cause of errors about an option that a kernel does not take.
var ErrArgs = errors.New("wrong arguments")

// ErrTooManySteps is the cause of the error of a body that has too many passes to run as rows.
var ErrTooManySteps = errors.New("too many steps")

// Kernel is a kernel whose names are resolved, and that is right as far as is
// known without its operands. It is immutable.
type Kernel struct {
	Args    []Arg
	Outputs []int    // indices into Args, in the order of the results
	Dims    []string // the names of the core dimensions
	// With core dimensions, either all of them make one row, which RowDim names, or Gufunc is set. See choosePath.
	RowDim string
	Gufunc bool
	// HasLargeArrays is as a [Program] has it, for any operands.
	HasLargeArrays bool
	// MayRepeatWork says that it is rows with a loop and a reduction, or with several reductions.
	MayRepeatWork bool
	// UsesIndex says that the body calls index, and so depends on where its element is.
	UsesIndex bool
	// Inferred names the dimensions whose sizes the body gives, whatever its operands are.
	Inferred []string

	outputDims ir.DimSet // those that no input has

	body syntax.Body
	uses uses
	goScopes
	ready *builtin.Function // if it is that function's own kernel
	// reduces is set for a reduction's own kernel, and method for one that folds another.
	reduces *builtin.Reduction
	method  *method
	// Composite is set for the own kernel of one of the prelude's reductions.
	Composite *Composite

	cuda      *cudaText // if its body is CUDA C
	overloads []*Kernel // one for each signature, if it has several
}

// Arg is an argument of a kernel.
type Arg struct {
	Name    string
	Fixed   dtype.Type // the declared type, if any
	TypeVar string     // the declared type variable, if any
	In, Out bool
	Array   bool     // it has core dimensions
	Dims    []string // their sizes as the signature has them, without spaces
	// Computed says for each whether it is more than the name of a dimension or a fixed size.
	Computed []bool
	IsSize   bool // it is a number that some argument's sizes use
	sizes    []*syntax.Size
	// Optional is for an input of a function's own kernel, whose Operand may be zero.
	Optional bool
	Initial  bool // it is where a reduction starts from
	Indices  bool // it says where each of ReduceAt's runs starts
}

// New parses and checks a kernel.
func New(signature, body string) (*Kernel, error) { return NewWithPreamble(signature, body, "") }

// NewWithPreamble is New for a body that may call the functions of a preamble.
func NewWithPreamble(signature, body, preamble string) (*Kernel, error) {
	shared, err := syntax.ParsePreamble(preamble)
	if err != nil {
		return nil, err
	}
	return overloaded(signature, func(sig syntax.Signature) (*Kernel, error) { return newKernel(sig, body, shared) })
}

// newKernel is New for one signature.
func newKernel(sig syntax.Signature, body string, preamble *syntax.Library) (_ *Kernel, err error) {
	k := &Kernel{}
	hasArrays, err := k.findDims(sig)
	if err != nil {
		return nil, err
	}
	if k.body, err = syntax.ParseBody(body, hasArrays, preamble); err != nil {
		return nil, err
	}
	k.uses = findUses(k.body)
	isInferred := sig.Left == nil && !sig.Arrow
	if isInferred {
		err = k.inferArgs()
	} else {
		err = k.declareArgs(sig)
	}
	if err != nil {
		return nil, err
	}
	var given []string
	for _, arg := range k.Args {
		if arg.In || !isInferred {
			given = append(given, arg.Name)
		}
	}
	k.goScopes = resolveScopes(k.body, given)
	if hasArrays {
		k.choosePath()
	}
	untyped, err := k.lowerUntyped()
	if err != nil {
		return nil, err
	}
	k.UsesIndex, k.HasLargeArrays = untyped.Coordinates != nil, untyped.HasLargeArrays
	k.MayRepeatWork = k.Rowwise() &&
		(untyped.reductions >= manyReductions || untyped.reductions > 0 && ir.Contains[*ir.Loop](untyped.Body))
	for _, found := range untyped.Inferred {
		k.Inferred = append(k.Inferred, k.Dims[found.Dim])
	}
	return k, nil
}

// Ready returns the kernel that applies a function to its inputs.
func Ready(f *builtin.Function) (*Kernel, error) {
	var inputs, operands []string
	for _, p := range f.Params {
		inputs, operands = append(inputs, p.Name), append(operands, p.Name)
		if p.Keyword {
			operands[len(operands)-1] += "=" + p.Name
		}
	}
	outputs := strings.Join(f.Results, ", ")
	k, err := New(strings.Join(inputs, ", ")+" -> "+outputs, outputs+" = "+f.Name+"("+strings.Join(operands, ", ")+")")
	if err != nil {
		return nil, err
	}
	for i, p := range f.Params {
		k.Args[i].Optional = p.Default != ""
	}
	k.ready = f
	return k, nil
}

// manyReductions is the fewest whose passes could do a body's work several times over.
const manyReductions = 4

// AsGufunc returns a kernel of rows as one that is lowered as a gufunc.
func (k *Kernel) AsGufunc() *Kernel {
	gufunc := *k
	gufunc.RowDim, gufunc.Gufunc = "", true
	gufunc.overloads = nil
	for _, overload := range k.overloads {
		gufunc.overloads = append(gufunc.overloads, overload.AsGufunc())
	}
	return &gufunc
}

// HasCore reports whether any argument has core dimensions.
func (k *Kernel) HasCore() bool { return k.Rowwise() || k.Gufunc }

// Rowwise reports whether the core dimensions make one row, so that the body is that of one element of it.
func (k *Kernel) Rowwise() bool { return k.RowDim != "" }

func (k *Kernel) argIndex(name string) int {
	for i, arg := range k.Args {
		if arg.Name == name {
			return i
		}
	}
	return -1
}
