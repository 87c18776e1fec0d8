package check

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/gpuelem/gpuelem/codegen/internal/builtin"
	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
	"github.com/gpuelem/gpuelem/dtype"
)

// This file has the kernels that NumPy has as functions and methods, which have no body of
// their own: sum and its kin, and an operator's reduce, accumulate and reduceat.

// Method is a way to fold with a kernel.
type Method uint8

// The methods.
const (
	Reduce Method = iota + 1
	Accumulate
	ReduceAt
)

var methodNames = map[Method]string{Reduce: "reduce", Accumulate: "accumulate", ReduceAt: "reduceat"}

// unnamed is the core dimension of these kernels, which no argument can be called.
const unnamed = "core size"

type method struct {
	kind  Method
	op    *Kernel
	order ir.Order
}

// required returns the inputs that a call must give.
func (k *Kernel) required() (inputs []int) {
	for i, arg := range k.Args {
		if arg.In && !arg.Optional {
			inputs = append(inputs, i)
		}
	}
	return inputs
}

// Fold returns the kernel that folds with k. Its arguments are an array for each part of a
// tuple, then the initial values or the indices, and then the outputs.
func (k *Kernel) Fold(kind Method, associative bool) (*Kernel, error) {
	inputs, parts := k.required(), len(k.Outputs)
	switch {
	case k.HasCore():
		return nil, errors.New("folding needs an elementwise kernel, and this one has a core dimension")
	case k.UsesIndex:
		return nil, errors.New("folding needs a body with no index(...), since what it joins has no one place: " +
			"pass the places as one more part of a tuple")
	case len(inputs) != 2*parts:
		return nil, fmt.Errorf("folding needs a kernel with two inputs for each output, and this one has %s and %s",
			count(len(inputs), "input"), count(parts, "output"))
	case 3*parts >= syntax.MaxArgs:
		return nil, fmt.Errorf(
			"with its initial values and a mask, folding is past the limit of %d arguments", syntax.MaxArgs)
	}
	folded := &Kernel{RowDim: unnamed, body: syntax.Body{Source: k.body.Source}, method: &method{kind, k, ir.FromLeft}}
	if k.folding().Reorderable {
		folded.method.order = ir.AnyOrder
	} else if associative {
		folded.method.order = ir.InOrder
	}
	add := func(name string, arg Arg) {
		for folded.argIndex(name) >= 0 {
			name += "_out"
		}
		folded.addArg(&syntax.Name{Text: name}, arg)
	}
	for _, i := range inputs[:parts] {
		add(k.Args[i].Name, Arg{Fixed: k.Args[i].Fixed, In: true, Array: true})
	}
	switch {
	case kind == ReduceAt:
		add("indices", Arg{In: true, Indices: true})
	case kind == Reduce && parts == 1:
		add("initial", Arg{In: true, Optional: true, Initial: true})
	case kind == Reduce:
		for _, i := range inputs[:parts] {
			add("initial_"+k.Args[i].Name, Arg{In: true, Optional: true, Initial: true})
		}
	}
	for _, i := range k.Outputs {
		add(k.Args[i].Name, Arg{Out: true, Array: kind == Accumulate})
	}
	return folded, nil
}

// Method returns the way that k folds with another kernel, or 0 if it does not.
func (k *Kernel) Method() Method {
	if k.method == nil {
		return 0
	}
	return k.method.kind
}

// IsReduction reports whether k is one of this file's kernels, or a [Composite].
func (k *Kernel) IsReduction() bool { return k.method != nil || k.reduces != nil || k.Composite != nil }

// FromLeft reports whether k folds with a kernel that is not known to be associative.
func (k *Kernel) FromLeft() bool { return k.method != nil && k.method.order == ir.FromLeft }

// ReadyReduction returns the kernel that applies a reduction to its input.
func ReadyReduction(r *builtin.Reduction) (*Kernel, error) {
	if r.Kind == builtin.Dot || r.Kind == builtin.Length {
		return nil, fmt.Errorf(
			`%s can be used only in a body, as in "a[n], b[n] -> out" with "out = dot(a, b) / len(a)"`, r.Name)
	}
	k := &Kernel{RowDim: unnamed, reduces: r}
	k.addArg(&syntax.Name{Text: "x"}, Arg{In: true, Array: true})
	for _, name := range []string{"initial", "ddof"} {
		if r.Takes(name) {
			k.addArg(&syntax.Name{Text: name}, Arg{In: true, Optional: true, Initial: name == "initial"})
		}
	}
	k.addArg(&syntax.Name{Text: "out"}, Arg{Out: true, Array: r.Kind == builtin.Scan})
	return k, nil
}

// begin starts on a kernel that has no body, and returns its inputs that were given.
func (k *Kernel) begin(operands []Operand, options Options, name string) (*checker, reductionUse, []value) {
	var inputs []value
	c := newChecker(k, options, map[string]valueType{})
	c.loadInputs(operands)
	for _, arg := range k.Args {
		if b, isInput := c.env.get(arg.Name); isInput && !b.isNone {
			b.at = syntax.Nowhere
			inputs = append(inputs, b.value)
		}
	}
	use := reductionUse{Name: syntax.Name{Span: syntax.Nowhere, Text: name}, dtype: options.DType, masked: options.Masked}
	if options.Masked {
		mask := &ir.Var{Typed: typed(dtype.Bool), Name: "mask"}
		c.program.Args, use.where = append(c.program.Args, ir.Arg{Var: mask, In: true, Array: true}), mask
	}
	return c, use, inputs
}

// end stores the results of a kernel that has no body. As in NumPy, any conversion is allowed.
func (c *checker) end(operands []Operand, inputs, results []value) (*Program, error) {
	rule := c.casting(dtype.Unsafe)
	for i, out := range c.Outputs {
		v, name := results[i], c.Args[out].Name
		to := cmp.Or(operands[out].DType, v.DType)
		if !v.castsTo(to, rule) {
			return nil, errCasting(name, v.valueType, to, rule)
		}
		if t := c.DType; t != 0 && !inputs[i].castsTo(t, rule) {
			return nil, errCasting(c.Args[i].Name, inputs[i].valueType, t, rule)
		}
		if to != v.DType {
			v = c.cast(c.cast(v, v.DType), to) // the store will not round to the first
		}
		c.program.Args[out].Var = c.save(name, v, c.block).expr.(*ir.Var)
	}
	c.finish(operands)
	return c.program, nil
}

func (k *Kernel) lowerReady(operands []Operand, options Options) (_ *Program, err error) {
	defer k.body.Catch(&err)
	r := k.reduces
	switch {
	case options.Masked && !r.Takes("where"):
		return nil, fmt.Errorf("%w: %s takes no mask", ErrArgs, r.Name)
	case options.DType != 0 && r.Kind == builtin.ArgExtreme:
		return nil, fmt.Errorf("%w: %s takes no result type: to convert its result, pass an output", ErrArgs, r.Name)
	}
	c, use, inputs := k.begin(operands, options, r.Name)
	use.foldName = r.Name + "_" + k.Args[0].Name
	use.x, use.out = inputs[0], operands[k.Outputs[0]].DType
	switch {
	case len(inputs) > 1 && r.Takes("ddof"):
		use.ddof = &inputs[1]
	case len(inputs) > 1:
		use.initial = &inputs[1]
	}
	return c.end(operands, inputs, []value{c.reduce(r, use)})
}

func (k *Kernel) lowerMethod(operands []Operand, options Options) (_ *Program, err error) {
	defer k.body.Catch(&err)
	m, parts := &method{k.method.kind, k.method.op.giving(options.DType), k.method.order}, len(k.Outputs)
	if options.Masked && m.kind != Reduce {
		return nil, fmt.Errorf("%w: of the ways to fold, only Reduce takes a mask", ErrArgs)
	}
	c, use, inputs := k.begin(operands, options, "a reduction")
	use.foldName = methodNames[m.kind] + "_" + k.Args[0].Name
	var initial []value
	switch rest := inputs[parts:]; {
	case m.kind == ReduceAt && !rest[0].isInteger():
		return nil, fmt.Errorf("%w: the indices must be of integers, not %s", ErrType, rest[0].DType)
	case m.kind != Reduce:
	case len(rest) == parts:
		initial = rest
	case len(rest) > 0:
		return nil, fmt.Errorf("%w: the tuples have %d parts, so give that many initial values, not %d",
			ErrArgs, parts, len(rest))
	case options.Masked && m.op.folding().Identity == 0:
		panic(maskNeedsInitial(use.Name))
	}
	outs := make([]dtype.Type, parts)
	for i, out := range k.Outputs {
		outs[i] = operands[out].DType
	}
	results, err := c.foldWith(m, use, inputs[:parts], initial, outs)
	if err != nil {
		return nil, err
	}
	if m.kind == ReduceAt {
		c.program.Core.Indices = parts
	}
	return c.end(operands, inputs, results)
}
