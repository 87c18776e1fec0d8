package check

import (
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/builtin"
	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
	"github.com/gpuelem/gpuelem/dtype"
)

// This file has the fields and methods that are not functions too.

func isMember(call *syntax.Call) bool {
	return call.Method && slices.Contains([]string{"T", "size", "shape", "copy"}, call.Func.Text)
}

func (c *checker) member(call *syntax.Call) value {
	name := call.Func.Text
	if name == "copy" {
		match([]builtin.Param{{}}, call)
	}
	v := c.expr(call.Args[0])
	switch {
	case name == "copy":
		return v.detached()
	case name == "T":
		return c.transposed(v)
	case isShape(call):
		panic(syntax.Problemf(call.Span, "a shape is not a value").Hintf("pick one size, as in x.shape[0]"))
	}
	c.needArray(v, name)
	axes := allAxes(max(len(v.shape), 1))
	if name == "shape" {
		axes = []int{c.axisOf(call.Args[1], len(axes))}
	}
	c.widest = single
	if !c.Gufunc {
		return c.length()
	}
	return c.terms(&along{shape: v.shape, axes: axes})
}

// changesType reports whether a call is of a method that does. Any value has those.
func changesType(call *syntax.Call) bool {
	return call.Method && (call.Func.Text == "astype" || call.Func.Text == "view")
}

func (c *checker) withType(call *syntax.Call) value {
	args := matchByName([]builtin.Param{{}, {Name: "dtype"}}, call)
	v, t := c.expr(args[0]), c.typeOperand(args[1])
	if call.Func.Text == "astype" {
		return c.cast(v, t).detached()
	}
	return c.bitCast(v, t, args[1].Pos())
}

// bitCast gives v's bits another type. In NumPy that is a view, so the two may not change apart.
func (c *checker) bitCast(v value, to dtype.Type, at syntax.Span) value {
	result := c.convert(v, valueType{DType: v.DType})
	switch {
	case !v.known() || to == 0 || v.DType == to:
		result = c.convert(result, valueType{DType: to})
	case v.DType.Size() != to.Size():
		panic(syntax.Problemf(at, "view needs a type of the same size: this %s has %s, and %s has %d",
			v.DType, count(v.DType.Size(), "byte"), to, to.Size()).Because(ErrType))
	default:
		bits := ir.BitCast.Apply(to, result.expr)
		result = value{valueType: valueType{DType: to}, expr: bits, extent: v.extent, shape: v.shape}
		result.mayBeNumber = v.mayBeNumber
	}
	result.sources = v.sources
	return result
}
