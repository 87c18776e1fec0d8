// Package formula has arithmetic on a gufunc's sizes and scalar operands, which the host does for the device.
package formula

import (
	"fmt"
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/prove"
	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
	"github.com/gpuelem/gpuelem/dtype"
)

// Formula is arithmetic on integers that the host can do, with the result that the device would get.
type Formula struct {
	op       string // NumPy's name for a function, or one of the constants
	operands []*Formula
	dType    dtype.Type
	arg      int             // of a scalarLeaf
	integer  ir.Affine       // of an affineLeaf
	problem  *syntax.Problem // if set, it is a mistake for the result not to be exact
	key      string          // which only equal formulas have
	nodes    int
}

// The operations that are not functions of NumPy's.
const (
	Convert = "convert"
	Choose  = "choose"   // evaluates a bool, and then only the side that it picks
	AtLeast = "at least" // is its first operand, and is not exact if that is below the second
	AtMost  = "at most"

	scalarLeaf = "operand"
	affineLeaf = "integer"
)

// Limit is where [Formula.Size] clamps. It is still beyond every size after a size is taken from it.
const Limit = 2 * ir.MaxSize

// maxNodes bounds a formula, which doubles with each line of a = a + a.
const maxNodes = 256

// Integer returns one that is made of a gufunc's symbols.
func Integer(a ir.Affine) *Formula {
	return &Formula{op: affineLeaf, dType: dtype.Int64, integer: a, key: fmt.Sprintf("%q", prove.Key(a)), nodes: 1}
}

// Operand returns the value of an argument whose operand is a scalar integer.
func Operand(arg int, t dtype.Type) *Formula {
	return &Formula{op: scalarLeaf, dType: t, arg: arg, key: fmt.Sprint("#", arg), nodes: 1}
}

// New applies an operation that gives the type t. A result that is not Python's is a problem, or wraps round if
// that is nil. New returns nil if it lacks the operation, if an operand is nil, or if the formula would be too long.
func New(op string, t dtype.Type, problem *syntax.Problem, operands ...*Formula) *Formula {
	if operations[op] == nil && op != Choose || slices.Contains(operands, nil) {
		return nil
	}
	isUint64 := func(operand *Formula) bool { return operand.dType == dtype.Uint64 }
	if op != Convert && op != Choose && slices.ContainsFunc(operands, isUint64) {
		return nil // the operations are those of int64
	}
	f := &Formula{op: op, operands: operands, dType: t, problem: problem, nodes: 1}
	f.key = fmt.Sprint(op, t, problem != nil, "(")
	for _, operand := range operands {
		f.key += operand.key + ","
		f.nodes += operand.nodes
	}
	f.key += ")"
	if f.nodes > maxNodes {
		return nil
	}
	return f
}

// Equal reports whether two have the same value and fail together.
func (f *Formula) Equal(other *Formula) bool { return f.key == other.key }

// has reports whether some part of the formula passes a test.
func (f *Formula) has(test func(*Formula) bool) bool {
	return test(f) || slices.ContainsFunc(f.operands, func(operand *Formula) bool { return operand.has(test) })
}

// IsUniform reports whether the host knows all of the formula's symbols.
func (f *Formula) IsUniform() bool {
	return !f.has(func(part *Formula) bool { return !part.integer.Uniform() })
}

// CanFail reports whether some values would give a problem.
func (f *Formula) CanFail() bool {
	return f.has(func(part *Formula) bool { return part.problem != nil })
}

// Dims returns those that the formula is computed from.
func (f *Formula) Dims() ir.DimSet {
	set := f.integer.Dims()
	for _, operand := range f.operands {
		set |= operand.Dims()
	}
	return set
}

// Reads reports whether the formula has a scalar operand in it.
func (f *Formula) Reads(arg int) bool {
	return f.has(func(part *Formula) bool { return part.op == scalarLeaf && part.arg == arg })
}

// Size returns the clamped value, given that of each of the Dims and the bits of each operand.
// It is 0 if the formula fails.
func (f *Formula) Size(dims, operands []int64) int64 {
	n, problem := f.value(dims, operands)
	switch {
	case problem != nil:
		return 0
	case f.dType == dtype.Uint64 && n < 0:
		return Limit
	}
	return max(-Limit, min(n, Limit))
}

// Problem returns what goes wrong in computing the formula, or nil.
func (f *Formula) Problem(dims, operands []int64) *syntax.Problem {
	_, problem := f.value(dims, operands)
	return problem
}

func (f *Formula) value(dims, operands []int64) (n int64, problem *syntax.Problem) {
	switch f.op {
	case scalarLeaf:
		return operands[f.arg], nil
	case affineLeaf:
		return f.integer.Value(dims), nil
	}
	a, problem := f.operands[0].value(dims, operands)
	var b int64
	switch {
	case problem != nil:
	case f.op == Choose:
		return f.operands[2-a].value(dims, operands)
	case len(f.operands) > 1:
		b, problem = f.operands[1].value(dims, operands)
	}
	if problem != nil {
		return 0, problem
	}
	n, isExact := operations[f.op](a, b)
	if !isExact {
		problem = f.problem
	}
	return wrapped(n, f.dType), problem
}
