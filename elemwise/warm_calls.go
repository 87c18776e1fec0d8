package elemwise

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/gpuelem/gpuelem/codegen"
	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/internal/kernelfile"
	"github.com/gpuelem/gpuelem/internal/operand"
	"github.com/gpuelem/gpuelem/internal/scalar"
)

// An elementwise source does not depend on these sizes, but for their being whole vectors.
const typicalRows, typicalColumns = 64, 1024

var errUntyped = errors.New("give the kernel operands, or each input a type in args")

// callsToWarm returns the operands and options of each call that an entry stands for. If
// some signature lacks a type, there are both the calls of the others and an error.
func callsToWarm(e *kernelfile.Entry, k *Kernel) ([][]any, error) {
	if len(e.Operands) == 0 && e.Where == "" && e.At == nil {
		return typicalCalls(*e, k)
	}
	options, err := e.ParseOptions()
	if err != nil {
		return nil, err
	}
	list, err := e.ParseOperands(k.Signatures())
	if err != nil {
		return nil, err
	}
	operands, err := list.Describe()
	if err != nil {
		return nil, err
	}
	placeholder := func(o operand.Operand) any { return &Array{dtype: o.DType, layout: o.Layout} }
	return [][]any{{kernelfile.NewCall(options, operands, placeholder)}}, nil
}

// typicalCalls is callsToWarm for an entry that has no operands.
func typicalCalls(e kernelfile.Entry, k *Kernel) (calls [][]any, err error) {
	var shapes [][]int
	shapes, e.Dim = operand.Typical{Rows: typicalRows, Columns: typicalColumns, Shape: e.Shape}.Shapes(k.args, e.Dim)
	options, err := e.ParseOptions()
	if err != nil {
		return nil, err
	}
	for _, args := range k.Signatures() {
		common, untyped := commonCalls(k, args, shapes, len(e.Shape) > 0)
		for _, call := range common {
			calls = append(calls, withSizesThatFit(k, append(call, kernelfile.Call{Options: options})))
		}
		err = cmp.Or(err, untyped)
	}
	return calls, err
}

// commonCalls has every input contiguous; then each in turn a scalar, a row and a
// column; and for two inputs, a column with a row. With a core dimension, or if the call has a shape, there is only
// one, with scalars where it can and other inputs in the given shapes, or Go's ints for ReduceAt's indices.
func commonCalls(k *Kernel, args []codegen.Arg, shapes [][]int, hasShape bool) ([][]any, error) {
	onlyOne := k.hasCore() || hasShape
	var whole []any
	var stretchable []int // places in whole
	for i, arg := range args {
		switch {
		case !arg.In || arg.Optional && k.hasCore():
			continue
		case arg.Indices:
			whole = append(whole, Placeholder(dtype.Int64, typicalRows))
			continue
		case shapes[i] == nil:
			whole = append(whole, operand.TypicalSize)
			continue
		case arg.Type == 0:
			return nil, fmt.Errorf("nothing says which type of %q to compile for: %w", arg.Name, errUntyped)
		case onlyOne && arg.Dims == nil && !arg.Out:
			whole = append(whole, scalar.Value{DType: arg.Type})
			continue
		case onlyOne:
			whole = append(whole, Placeholder(arg.Type, shapes[i]...))
			continue
		case !arg.Out:
			stretchable = append(stretchable, len(whole))
		}
		whole = append(whole, Placeholder(arg.Type, typicalRows, typicalColumns))
	}
	calls := [][]any{whole}
	with := func(call []any, i int, change func(*Array) any) []any {
		call = slices.Clone(call)
		call[i] = change(call[i].(*Array))
		return call
	}
	asScalar := func(a *Array) any { return scalar.Value{DType: a.dtype} }
	asRow := func(a *Array) any { return a.Index(At(0)) }
	asColumn := func(a *Array) any { return Placeholder(a.dtype, typicalRows, 1) }
	if len(whole) > 1 {
		for _, i := range stretchable {
			calls = append(calls, with(whole, i, asScalar), with(whole, i, asRow), with(whole, i, asColumn))
		}
	}
	if len(whole) == 2 && len(stretchable) == 2 {
		calls = append(calls, with(with(whole, 0, asColumn), 1, asRow), with(with(whole, 0, asRow), 1, asColumn))
	}
	return calls, nil
}

// swapPrograms returns what the call would run with one input swapped for a Go int, a Go
// float64 or, if it is one of those, an array like the others, where the outputs then
// keep their types. Most swaps leave the source as it is, and so add nothing.
func (c *call) swapPrograms() []*program {
	given := make([]codegen.Operand, len(c.kernel.args))
	weak := []codegen.Operand{{DType: dtype.Int64, Weak: true}, {DType: dtype.Float64, Weak: true}}
	var arrays []codegen.Operand
	for i, o := range c.Operands[:len(given)] {
		if c.values[i] != nil {
			given[i] = codegen.Operand{DType: o.DType, Weak: o.Weak, Scalar: o.Scalar}
		}
		if c.kernel.args[i].In && !o.Scalar {
			arrays = append(arrays, given[i])
		}
	}

	programs := c.sizePrograms(given)
	types := c.program.Types()
	for i, arg := range c.kernel.args {
		isArray := arg.Dims != nil && !given[i].Weak
		if arg.Out || isArray || arg.Type != 0 || c.values[i] == nil || c.Indices > 0 && i == c.target {
			continue
		}
		swaps := weak
		if given[i].Weak && arg.Dims == nil {
			swaps = slices.Concat(weak, arrays)
		} else if len(arrays) == 1 && !c.Operands[i].Scalar {
			continue // without its only array, the call has none of its types
		}
		for _, swap := range swaps {
			operands := slices.Clone(given)
			operands[i] = swap
			p, err := c.kernel.program(operands, c.program.options)
			if err == nil && !slices.ContainsFunc(c.kernel.outputs, func(out int) bool { return p.Type(out) != types[out] }) {
				programs = append(programs, p)
			}
		}
	}
	return programs
}
