package stages

import (
	"math"
	"math/bits"
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/prove"
	"github.com/gpuelem/gpuelem/codegen/internal/stages/graph"
	"github.com/gpuelem/gpuelem/dtype"
)

// This file writes the index arithmetic that a stage does by itself. The host works out all that it can.

// indexWriter is the part of a writer that is for that.
type indexWriter struct {
	index             ir.Typed
	indices, divisors []ir.Affine // as a Form has them
	needsWide         bool        // some depend on the data, and have no bound
}

func (w *writer) constant(n int64) ir.Expr {
	if w.index.DType == dtype.Int32 {
		n = int64(int32(n)) // FitsNarrow never holds if that changes it
	}
	return &ir.Const{Typed: w.index, Int: uint64(n)}
}

func (w *writer) affine(a ir.Affine) ir.Expr {
	w.indices = append(w.indices, a)
	var sum ir.Expr
	add := func(x ir.Expr, times int64) {
		if times*times != 1 {
			x = ir.Call("multiply", x, w.constant(max(times, -times)))
		}
		switch {
		case sum == nil && times > 0:
			sum = x
		case sum == nil:
			sum = ir.Call("negative", x)
		case times > 0:
			sum = ir.Call("add", sum, x)
		default:
			sum = ir.Call("subtract", sum, x)
		}
	}
	known := ir.Affine{}
	for _, t := range a.Terms {
		if t.Uniform {
			known.Terms = append(known.Terms, t)
		} else {
			add(w.symbol(t.Symbol), t.Times)
		}
	}
	if !known.IsConst() && known.Terms[0].Times < 0 {
		add(w.size(known.Scale(-1)), -1)
	} else if !known.IsConst() {
		add(w.size(known), 1)
	}
	switch {
	case sum == nil:
		return w.constant(a.Const)
	case a.Const != 0:
		return ir.Call("add", sum, w.constant(a.Const))
	}
	return sum
}

func (w *writer) compare(function string, a ir.Affine) ir.Expr {
	return ir.Call(function, w.affine(a), w.constant(0))
}

// size returns an integer that the host passes in.
func (w *writer) size(a ir.Affine) ir.Expr {
	name := "size"
	if v := a.Terms[0].Var; v != nil && a.Equal(a.Terms[0].Affine()) {
		name = v.Name
	}
	key := operandKey{role: Size, element: element{index: prove.Key(a)}}
	return w.input(key, Operand{Role: Size, Value: a}, ir.Arg{Var: &ir.Var{Typed: w.index, Name: name}})
}

func (w *writer) symbol(s *ir.Symbol) ir.Expr {
	if w.symbols[s] == nil {
		w.symbols[s] = w.assign("place", w.isAlong(s.Affine()), w.computeSymbol(s))
	}
	return w.symbols[s]
}

func (w *writer) computeSymbol(s *ir.Symbol) ir.Expr {
	if axis := slices.Index(w.axes, s); axis >= 0 {
		v := &ir.Var{Typed: ir.Typed{DType: dtype.Int64}, Name: s.Var.Name, Array: w.isAlong(s.Affine())}
		key, operand := operandKey{role: Coordinate, axis: axis}, Operand{Role: Coordinate, Axis: axis}
		return as(w.index.DType, w.input(key, operand, ir.Arg{Var: v, Coordinate: true}))
	}
	if value := w.g.ValueOf(s); value != nil {
		w.needsWide = w.needsWide || s.Kind != ir.Checked
		return as(w.index.DType, w.variable(value))
	}
	if x := w.fastDivmod(s); x != nil {
		return x
	}
	a, b := w.assign("place", w.isAlong(s.A), w.affine(s.A)), w.affine(s.B)
	switch s.Kind {
	case ir.Min:
		return ir.Call("minimum", a, b)
	case ir.Max:
		return ir.Call("maximum", a, b)
	case ir.Product:
		return ir.Call("multiply", a, b)
	case ir.Wrapped:
		return &ir.Select{Typed: w.index, Cond: ir.Call("less", a, w.constant(0)), Then: ir.Call("add", a, b), Else: a}
	}
	if !w.g.Proves(s.B) {
		b = ir.Call("maximum", b, w.constant(0))
	}
	if w.g.Proves(s.A) {
		a, b = w.unsigned(a), w.unsigned(b) // which needs no rounding down
	}
	if s.Kind == ir.Quotient {
		return as(w.index.DType, ir.Call("floor_divide", a, b))
	}
	return as(w.index.DType, ir.Call("remainder", a, b))
}

// fastDivmod returns a quotient or a remainder by a multiplication and a shift, or nil if it cannot.
func (w *writer) fastDivmod(s *ir.Symbol) ir.Expr {
	divides := s.Kind == ir.Quotient || s.Kind == ir.Remainder
	if !divides || w.index.DType != dtype.Int32 || !s.B.Uniform() || s.B.IsConst() {
		return nil
	}
	dividend := s.A
	if s.Kind == ir.Remainder && !w.g.Proves(dividend) {
		dividend = dividend.Plus(s.B)
	}
	if !w.g.Proves(dividend) {
		return nil
	}
	w.indices, w.divisors = append(w.indices, s.B), append(w.divisors, s.B)
	input := func(role Role, name string) ir.Expr {
		key := operandKey{role: role, element: element{index: prove.Key(s.B)}}
		v := &ir.Var{Typed: ir.Typed{DType: dtype.Uint32}, Name: name}
		return as(dtype.Uint64, w.input(key, Operand{Role: role, Value: s.B}, ir.Arg{Var: v}))
	}
	a := w.assign("place", w.isAlong(dividend), w.affine(dividend))
	// The mask tells the compiler that the shift needs no test of its range.
	shift := ir.Call("bitwise_and", input(Shift, "shift"), &ir.Const{Typed: ir.Typed{DType: dtype.Uint64}, Int: 63})
	product := ir.Call("multiply", as(dtype.Uint64, w.unsigned(a)), input(Magic, "magic"))
	quotient := as(w.index.DType, ir.Call("right_shift", product, shift))
	if s.Kind == ir.Quotient {
		return quotient
	}
	return ir.Call("subtract", a, ir.Call("multiply", quotient, w.affine(s.B)))
}

// Divisor returns the values of the operands Magic and Shift for a positive one (Granlund and Montgomery, 1994).
func Divisor(value int64) (magic, shift int) {
	shift = 31 + bits.Len64(uint64(value-1))
	return int((1<<shift + uint64(value) - 1) / uint64(value)), shift
}

func (w *writer) unsigned(x ir.Expr) ir.Expr {
	if w.index.DType == dtype.Int32 {
		return as(dtype.Uint32, x)
	}
	return as(dtype.Uint64, x)
}

// fetch returns a read that is no view. It is masked along each axis where it may be out of range.
func (w *writer) fetch(read *graph.Node) ir.Expr {
	array := read.Array
	input := func(role Role, axis int, suffix string, t dtype.Type) *ir.Var {
		v := &ir.Var{Typed: ir.Typed{DType: t}, Name: array.Name + suffix}
		arg := ir.Arg{Var: v, Pointer: role == Address, Coordinate: role == CoreOffset}
		return w.input(operandKey{role, element{array: array}, axis}, Operand{Role: role, Array: array, Axis: axis}, arg)
	}
	fetch := &ir.Fetch{
		Typed:   ir.Typed{DType: array.Memory},
		Pointer: input(Address, 0, " address", dtype.Uint64),
		Offset:  as(w.index.DType, input(CoreOffset, 0, " core", dtype.Int64)),
	}
	var masks []ir.Expr
	for axis, a := range read.Index {
		place := w.assign("place", w.isAlong(a), w.affine(a))
		if !a.Is(0) {
			fetch.Offset = ir.Call("add", fetch.Offset, ir.Call("multiply", place, input(Stride, axis, " step", w.index.DType)))
		}
		if !read.InRange && !w.g.IsWithin(a, array.Shape[axis]) {
			masks = append(masks, ir.Call("less", w.unsigned(place), w.unsigned(w.affine(array.Shape[axis]))))
		}
	}
	for _, mask := range masks {
		if fetch.Where != nil {
			mask = ir.Call("bitwise_and", fetch.Where, mask)
		}
		fetch.Where = mask
	}
	return fetch
}

// FitsNarrow reports whether 32 bits hold every index that the stage computes, at some values of the
// host's symbols. The caller sees to the offsets of what it fetches.
func (s *Stage) FitsNarrow(values []int64) bool {
	isTooLarge := func(a ir.Affine) bool { return magnitude(a, values) > math.MaxInt32 }
	isNoDivisor := func(a ir.Affine) bool { return a.Value(values) < 1 }
	return s.Narrow != nil && !slices.ContainsFunc(s.Narrow.indices, isTooLarge) &&
		!slices.ContainsFunc(s.Narrow.divisors, isNoDivisor)
}

// magnitude bounds an integer, and each step of computing it.
func magnitude(a ir.Affine, values []int64) float64 {
	sum := math.Abs(float64(a.Const))
	for _, t := range a.Terms {
		var own float64
		switch {
		case t.Uniform:
			own = math.Abs(float64(t.Affine().Value(values)))
		case t.Var != nil:
			own = magnitude(t.B, values)
		case t.Kind == ir.Product:
			own = magnitude(t.A, values) * magnitude(t.B, values)
		case t.Kind == ir.Quotient && t.B.Uniform():
			own = magnitude(t.A, values)/max(float64(t.B.Value(values)), 1) + 1
		default:
			own = max(magnitude(t.A, values), magnitude(t.B, values))
		}
		sum += math.Abs(float64(t.Times)) * own
	}
	return sum
}
