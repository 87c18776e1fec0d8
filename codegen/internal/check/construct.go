package check

import (
	"math"
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/prove"
	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
	"github.com/gpuelem/gpuelem/dtype"
)

// This file has the functions that make arrays.

// filled is zeros, ones and empty, and their forms that take a shape and a type from an array.
func (s shaping) filled() value {
	like := value{valueType: valueType{DType: dtype.Float64}}
	if sizes := s.args["shape"]; sizes != nil {
		like.shape = s.shapeOperand(sizes)
	} else {
		like = s.expr(s.args["a"])
	}
	n := zero
	if s.function == "ones" || s.function == "ones_like" {
		n = one
	}
	v := s.convert(integer(n, s.Span), valueType{like.DType, like.Weak && s.isGuessing()})
	v.shape, v.mayBeNumber = like.shape, like.mayBeNumber
	return v
}

func (s shaping) full() value {
	sizes := s.shapeOperand(s.args["shape"])
	fill := s.expr(s.args["fill_value"])
	if t := s.args["dtype"]; t != nil {
		fill = s.cast(fill, s.typeOperand(t))
	}
	return s.stretched(s.asArray(fill), sizes).detached()
}

func (s shaping) fullLike() value {
	like := s.expr(s.args["a"])
	t := like.DType
	if given := s.args["dtype"]; given != nil {
		t = s.typeOperand(given)
	}
	return s.stretched(s.cast(s.expr(s.args["fill_value"]), t), like.shape).detached()
}

// shapeOperand checks a size, or a tuple of them.
func (c *checker) shapeOperand(e syntax.Expr) (s shape) {
	if isShape(e) {
		return c.expr(e.(*syntax.Call).Args[0]).shape
	}
	items := c.numbers(e)
	checkRank(len(items), e.Pos())
	for _, item := range items {
		s = append(s, c.sizeOf(item))
	}
	return s
}

func (c *checker) sizeOperand(e syntax.Expr) ir.Affine { return c.sizeOf(c.expr(e)) }

func (c *checker) sizeOf(v value) ir.Affine {
	size := c.clamped(v, "a size")
	c.ensureOrFault(syntax.Problemf(v.at, "an array cannot have size %s", firstDetail), size, zero, size)
	return c.prover.Max(size, zero)
}

func (s shaping) arange() value {
	bounds := []value{integer(zero, s.Span), s.expr(s.args["start"]), integer(one, s.Span)}
	if stop := s.args["stop"]; stop != nil {
		bounds[0], bounds[1] = bounds[1], s.expr(stop)
	}
	if step := s.args["step"]; step != nil {
		bounds[2] = s.expr(step)
	}
	varies := slices.ContainsFunc(bounds, func(v value) bool { return !v.isConst() })
	if !varies && slices.ContainsFunc(bounds, func(v value) bool { return v.valueType == weakFloat }) {
		return s.floatRange(bounds[0].number(), bounds[1].number(), bounds[2].number())
	}
	start, step := zero, one
	var stop ir.Affine
	if s.args["stop"] == nil && s.args["step"] == nil {
		stop = s.clamped(bounds[1], "a bound of arange")
	} else {
		start, stop = s.exactBound(bounds[0]), s.exactBound(bounds[1])
		step = s.exactBound(bounds[2])
	}
	// A quotient is 0 unless its divisor is positive, so only the count in the step's direction is left.
	var length ir.Affine
	for _, sign := range []int64{1, -1} {
		span, stride := stop.Minus(start).Scale(sign), step.Scale(sign)
		length = length.Plus(s.prover.Max(s.prover.Divide(span.Plus(stride).Shift(-1), stride), zero))
	}
	s.ensureOrFault(zeroStep(bounds[2].at), zero, zero, s.prover.Max(step, step.Scale(-1)).Shift(-1))
	return s.arrayOf(valueType{DType: dtype.Int64}, shape{length}, func(index []ir.Affine) ir.Expr {
		return integerExpr(start.Plus(s.prover.Product(index[0], step)))
	})
}

func zeroStep(at syntax.Span) syntax.Problem {
	return syntax.Problemf(at, "the step of arange cannot be 0")
}

// exactBound checks one of several operands of arange. Clamping them would change a short array.
func (c *checker) exactBound(v value) ir.Affine {
	bound, limit := c.clamped(v, "a bound of arange"), ir.Fixed(ir.MaxSize)
	if _, isExact := v.affine(); !isExact && v.DType.Size() == 8 {
		problem := syntax.Problemf(v.at, "a bound of arange must be between -2**46 and 2**46").
			Hintf("write start + arange(count)")
		c.ensureOrFault(problem, zero, zero, prove.Below(bound, limit), prove.Below(limit.Scale(-1), bound))
	}
	return bound
}

// floatRange is arange for constants. As NumPy does, it steps by the difference of the first two elements.
func (s shaping) floatRange(start, stop, step float64) value {
	length := math.Ceil((stop - start) / step)
	switch {
	case step == 0:
		panic(zeroStep(s.args["step"].Pos()))
	case math.IsNaN(length) || length > ir.MaxSize:
		panic(tooLarge(s.Span))
	}
	t := dtype.Float64
	if given := s.args["dtype"]; given != nil {
		t = s.typeOperand(given)
	}
	first, second := s.cast(floatConst(start, s.Span), t), s.cast(floatConst(start+step, s.Span), t)
	counts := s.convert(s.indexAlong(shape{ir.Fixed(int64(max(length, 0)))}, 0), valueType{DType: t})
	steps := s.applyNamed("multiply", s.Span, counts, s.applyNamed("subtract", s.Span, second, first))
	return s.applyNamed("add", s.Span, first, steps)
}

func (s shaping) linspace() value {
	start, stop := s.expr(s.args["start"]), s.expr(s.args["stop"])
	t := valueType{DType: join(start.valueType, stop.valueType, weakFloat).DType}
	start, stop = s.convert(start, t), s.convert(stop, t)
	num := ir.Fixed(50)
	if given := s.args["num"]; given != nil {
		num = s.sizeOperand(given)
	}
	steps := num
	if s.flag("endpoint", true) {
		steps = num.Shift(-1)
	}
	steps = s.prover.Max(steps, one)
	apply := func(name string, args ...value) value { return s.applyNamed(name, s.Span, args...) }
	step := apply("divide", apply("subtract", stop, start), integer(steps, s.Span))
	column := slices.Concat(shape{num}, slices.Repeat(shape{one}, len(step.shape)))
	checkRank(len(column), s.Span)
	v := apply("add", apply("multiply", s.convert(s.indexAlong(column, 0), t), step), start)

	// The last element is stop itself, whatever the rounding.
	inner, last := s.snapshot(v.expr), s.snapshot(stop.expr)
	v = s.arrayOf(t, v.shape, func(index []ir.Affine) ir.Expr {
		return s.ifBelow(index[0], steps,
			func() ir.Expr { return s.at(inner, index) },
			func() ir.Expr { return s.at(last, index) })
	}, inner, last)
	if given := s.args["dtype"]; given != nil && (valueType{DType: s.typeOperand(given)}).isInteger() {
		return apply("floor", v)
	}
	return v
}
