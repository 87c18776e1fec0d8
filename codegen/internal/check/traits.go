package check

import (
	"math"
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/builtin"
	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/dtype"
)

// traits are what is known of a value besides its type and its shape. They follow it through names and choices.
type traits struct {
	// Of a weak integer; see weak.go.
	limit float64 // on its magnitude, or 0 for none
	wraps bool    // it comes from index(axis), and so is an array in NumPy

	pythonBool   bool // it is true or false as written, or a comparison of weak values
	mayBeUniform bool // see keptBelowOne

	// An array that is one number on some path holds that number in every place.
	mayBeNumber bool
	zeroIfSo    bool // on all of those paths it is 0
}

// allTraits returns v's, with those that follow from its form.
func (v value) allTraits() traits {
	t := v.traits
	switch x := v.expr.(type) {
	case nil:
		t.limit, t.zeroIfSo = limitOf(math.Abs(v.number())), v.number() == 0
	case *ir.Integer:
		t.limit = limitOf(x.Magnitude())
	}
	if v.DType == dtype.Bool {
		t.limit, t.pythonBool = 1, t.pythonBool || v.Weak
	}
	if v.shape == nil {
		t.mayBeNumber = true
	} else if !t.mayBeNumber {
		t.zeroIfSo = true
	}
	return t
}

// traitsAs returns those that v keeps in another type.
func (v value) traitsAs(to valueType) traits {
	t := v.allTraits()
	t.pythonBool = t.pythonBool && to.DType == dtype.Bool
	if !to.Weak {
		t.limit, t.wraps = 0, false
	}
	return t
}

// meet returns the traits of a value that has t on some paths, and other on the rest.
func (t traits) meet(other traits) traits {
	both := traits{
		wraps:        t.wraps || other.wraps,
		pythonBool:   t.pythonBool && other.pythonBool,
		mayBeUniform: t.mayBeUniform || other.mayBeUniform,
		mayBeNumber:  t.mayBeNumber || other.mayBeNumber,
		zeroIfSo:     t.zeroIfSo && other.zeroIfSo,
	}
	if t.limit != 0 && other.limit != 0 {
		both.limit = max(t.limit, other.limit)
	}
	return both
}

func commonTraits(values ...value) traits {
	t := values[0].allTraits()
	for _, v := range values[1:] {
		t = t.meet(v.allTraits())
	}
	return t
}

// mayAllBeNumbers reports whether some operands may broadcast to one number.
func mayAllBeNumbers(operands ...value) bool {
	return !slices.ContainsFunc(operands, func(v value) bool { return !v.allTraits().mayBeNumber })
}

// traitsOf returns those of a function's result, but for the limit.
func traitsOf(f *builtin.Function, args []value) traits {
	t := traits{mayBeNumber: mayAllBeNumbers(args...)}
	all := commonTraits(slices.DeleteFunc(slices.Clone(args), func(v value) bool { return v.isNone })...)
	t.wraps = all.wraps
	isZero := func(v value) bool { return v.allTraits().zeroIfSo }
	switch f.Name {
	case "uniform":
		t.mayBeUniform = true
	case "minimum", "maximum", "fmin", "fmax", "clip", "absolute", "positive":
		t.mayBeUniform, t.zeroIfSo = all.mayBeUniform, all.zeroIfSo
	case "add", "subtract", "negative", "square", "sqrt":
		t.zeroIfSo = all.zeroIfSo
	case "multiply":
		t.zeroIfSo = slices.ContainsFunc(args, isZero)
	case "divide":
		t.zeroIfSo = isZero(args[0])
	case "power":
		t.zeroIfSo = isZero(args[0]) && args[1].isConst() && args[1].number() > 0
	case "logical_not", "bitwise_and", "bitwise_or", "bitwise_xor":
		t.pythonBool = all.pythonBool
	}
	return t
}
