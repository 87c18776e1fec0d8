package check

import (
	"math"
	"math/big"
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/internal/scalar"
)

// valueType is the type of a value in a body. A weak one is held in 64 bits, and
// gives way to any other type of its kind. The zero valueType is unknown.
type valueType struct {
	DType dtype.Type
	Weak  bool
}

var (
	strongBool = valueType{DType: dtype.Bool}
	weakInt    = valueType{dtype.Int64, true}
	weakFloat  = valueType{dtype.Float64, true}
)

func (t valueType) known() bool { return t.DType != 0 }

func (t valueType) isInteger() bool { return scalar.IsInteger(t.DType) }

func (t valueType) String() string {
	switch {
	case !t.Weak || t.DType == dtype.Bool:
		return t.DType.String()
	case t.isInteger():
		return "integer"
	case t.DType.Kind() == dtype.Float:
		return "float"
	}
	return "complex number"
}

// castsTo applies a casting rule. A weak value casts to any type of its kind or a later one.
func (t valueType) castsTo(to dtype.Type, rule dtype.Casting) bool {
	if t.Weak {
		return rule == dtype.Unsafe || dtype.PromoteWeak(to, t.DType.Kind()) == to
	}
	return dtype.CanCast(t.DType, to, rule)
}

func allWeak(types []valueType) bool {
	return !slices.ContainsFunc(types, func(t valueType) bool { return !t.Weak })
}

// deciding returns the types that a common type must hold, or nil if one is unknown.
func deciding(types []valueType) []dtype.Type {
	strong, weak := make([]dtype.Type, 0, len(types)), make([]dtype.Type, 0, 4)
	for _, t := range types {
		switch {
		case !t.known():
			return nil
		case t.Weak:
			weak = append(weak, t.DType)
		default:
			strong = append(strong, t.DType)
		}
	}
	if len(strong) == 0 {
		// Only an integer too large for int64 is a weak uint64, and it must not become a float.
		if slices.Contains(weak, dtype.Uint64) {
			weak = slices.DeleteFunc(weak, func(t dtype.Type) bool { return t == dtype.Int64 })
		}
		return append(strong, weak...)
	}
	common := dtype.Promote(strong...)
	for _, t := range weak {
		if widened := dtype.PromoteWeak(common, t.Kind()); widened != common {
			strong = append(strong, widened)
		}
	}
	return strong
}

// join returns the type in which values of the given types meet.
func join(types ...valueType) valueType {
	t := dtype.Promote(deciding(types)...)
	return valueType{t, t != 0 && allWeak(types)}
}

// value is a checked expression.
type value struct {
	valueType
	traits
	at     syntax.Span
	expr   ir.Expr // nil for a constant
	extent extent  // set for a whole expression, and in a binding
	shape  shape   // in a gufunc
	view   *view   // if it is a part of an array that has memory

	sources []string // for an array, the names whose elements it shares in NumPy

	// A weak constant is exact until it meets a type: integer for bools and
	// integers, and otherwise float.
	integer *big.Int
	float   float64

	weakArg int  // 1 + the index of the weak operand that this is, or 0
	ignored int  // with weakArg: see Limit.Ignored
	wasWeak bool // a weak operand that a type variable gave its type, unrounded
	isNone  bool // it stands for an optional operand that is left out

	option syntax.Expr // a word, a type or a tuple; see static.go
}

func (v value) isScalar() bool { return v.Weak || v.wasWeak }

func (v value) isConst() bool { return v.known() && v.expr == nil }

func typesOf(values []value) []valueType {
	types := make([]valueType, len(values))
	for i, v := range values {
		types[i] = v.valueType
	}
	return types
}

func typed(t dtype.Type) ir.Typed { return ir.Typed{DType: t} }

func intConst(n *big.Int, at syntax.Span) value {
	v := value{valueType: weakInt, integer: n, at: at}
	if n.Sign() > 0 && !n.IsInt64() {
		v.DType = dtype.Uint64
	}
	return v
}

func floatConst(x float64, at syntax.Span) value {
	return value{valueType: weakFloat, float: x, at: at}
}

// imaginary returns a literal such as 2j. The device's compiler folds what is made of it.
func imaginary(x float64) value {
	return value{valueType: valueType{dtype.Complex128, true}, expr: &ir.Const{Typed: typed(dtype.Complex128), Imag: x}}
}

func boolConst(b bool, at syntax.Span) value {
	v := value{valueType: valueType{dtype.Bool, true}, integer: new(big.Int), at: at}
	if b {
		v.integer.SetInt64(1)
	}
	return v
}

// number returns a constant as the nearest float64.
func (v value) number() float64 {
	if v.integer == nil {
		return v.float
	}
	x, _ := v.integer.Float64()
	return x
}

// These are not weak, so that ~true is false. Arithmetic on them counts, as Python's does.
var (
	yes = value{valueType: strongBool, traits: traits{pythonBool: true}, integer: big.NewInt(1)}
	no  = value{valueType: strongBool, traits: traits{pythonBool: true}, integer: big.NewInt(0)}
)

// constants are the names that have a value unless the kernel gives them another.
var constants = map[string]value{
	"pi":   floatConst(math.Pi, syntax.Span{}),
	"inf":  floatConst(math.Inf(1), syntax.Span{}),
	"nan":  floatConst(math.NaN(), syntax.Span{}),
	"None": {isNone: true},
	"true": yes, "True": yes, "false": no, "False": no,
}
