package check

import (
	"math/big"
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/builtin"
	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/prove"
	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
	"github.com/gpuelem/gpuelem/dtype"
)

// This file has the functions that make arrays, and the members that describe one.

var constructors = builtin.Constructors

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
	case name == "shape" && len(call.Args) == 1:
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

func (c *checker) construct(call *syntax.Call) value {
	name := call.Func.Text
	if !c.Gufunc {
		panic(syntax.Problemf(call.Func.Span, "%s makes an array, and the body sees one element of each argument", name).
			Hintf(`give an argument a core dimension in the signature, as in "a[n] -> out"`))
	}
	if name == "arange" && len(call.Args)-len(call.Keywords) == 3 {
		panic(syntax.Problemf(call.Args[2].Pos(), "arange takes no step").Hintf("write start + step*arange(count)"))
	}
	params := []builtin.Param{{}, {Name: "dtype", Default: "None"}}
	if name == "arange" || name == "eye" {
		second := map[string]string{"arange": "stop", "eye": "M"}[name]
		params = slices.Insert(params, 1, builtin.Param{Name: second, Default: "None"})
		params[2].Keyword = true
	}
	args := match(params, call)
	var v value
	switch name {
	case "arange":
		v = c.arange(args[0], args[1])
	case "eye":
		v = c.eye(args[0], args[1])
	default:
		v = c.filled(name, args[0])
	}
	if t := args[len(args)-1]; t != nil {
		return c.cast(v, c.typeOperand(t))
	}
	return v
}

func (c *checker) filled(name string, arg syntax.Expr) value {
	like := value{valueType: valueType{DType: dtype.Float64}}
	if name == "zeros" || name == "ones" {
		like.shape = c.shapeOperand(arg)
	} else {
		like = c.expr(arg)
	}
	n := intConst(big.NewInt(0), arg.Pos())
	if name == "ones" || name == "ones_like" {
		n.integer.SetInt64(1)
	}
	v := c.convert(n, valueType{like.DType, like.Weak && c.isGuessing()})
	v.shape, v.mayBeNumber = like.shape, like.mayBeNumber
	return v
}

// shapeOperand checks a size, a tuple of them, or x.shape.
func (c *checker) shapeOperand(e syntax.Expr) (s shape) {
	if call, ok := e.(*syntax.Call); ok && isMember(call) && call.Func.Text == "shape" && len(call.Args) == 1 {
		return c.expr(call.Args[0]).shape
	}
	items := itemsOf(e)
	checkRank(len(items), e.Pos())
	for _, item := range items {
		s = append(s, c.sizeOperand(item))
	}
	return s
}

func (c *checker) sizeOperand(e syntax.Expr) ir.Affine {
	size := c.clamped(c.expr(e), "a size")
	c.ensureOrFault(syntax.Problemf(e.Pos(), "an array cannot have size %s", firstDetail), size, zero, size)
	return c.prover.Max(size, zero)
}

func (c *checker) arange(first, second syntax.Expr) value {
	var start, stop ir.Affine
	if second == nil {
		stop = c.clamped(c.expr(first), "a bound of arange")
	} else {
		start, stop = c.exactBound(first), c.exactBound(second)
	}
	length := c.prover.Max(stop.Minus(start), zero)
	return c.arrayOf(valueType{DType: dtype.Int64}, shape{length}, func(index []ir.Affine) ir.Expr {
		return integerExpr(start.Plus(index[0]))
	})
}

// exactBound checks one of two bounds of arange. Clamping both would change a short array.
func (c *checker) exactBound(e syntax.Expr) ir.Affine {
	v := c.expr(e)
	bound, limit := c.clamped(v, "a bound of arange"), ir.Fixed(ir.MaxSize)
	if _, isExact := v.affine(); !isExact && v.DType.Size() == 8 {
		problem := syntax.Problemf(v.at, "a bound of arange must be between -2**46 and 2**46").
			Hintf("write start + arange(count)")
		c.ensureOrFault(problem, zero, zero, prove.Below(bound, limit), prove.Below(limit.Scale(-1), bound))
	}
	return bound
}

func (c *checker) eye(rows, columns syntax.Expr) value {
	n := c.sizeOperand(rows)
	s := shape{n, n}
	if columns != nil {
		s[1] = c.sizeOperand(columns)
	}
	return c.arrayOf(valueType{DType: dtype.Float64}, s, func(index []ir.Affine) ir.Expr {
		equal := ir.Call("equal", integerExpr(index[0]), integerExpr(index[1]))
		return converted(equal, dtype.Float64)
	})
}
